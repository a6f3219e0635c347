// The Gauss-Newton product J'J v of a network of logistic layers, as a schedule: a list of updates
// to matrices. J is the Jacobian of the outputs with respect to the weights. Every form of the
// kernel runs such a list, either for the whole batch or for one tile of it at a time.
//
// Each layer has two row-major matrices of [steps * batch, width], with one time step after
// another: its cached activations and its signal. In the forward pass, the signal is the
// directional derivative of the activations along v. The backward pass overwrites it with the
// derivative with respect to the layer's inputs. The gradient of a connection is then the product
// of one layer's activations, transposed, and the next layer's signal.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace bench::kernels {

struct Network {
  std::vector<std::int64_t> widths;
  bool recurrent;  ///< Whether the hidden layers are recurrent.
  std::int64_t batch;
  std::int64_t steps;

  [[nodiscard]] std::int64_t rows() const { return batch * steps; }
  [[nodiscard]] std::size_t last() const { return widths.size() - 1; }
  [[nodiscard]] bool has_single_ends() const { return widths.front() == 1 && widths.back() == 1; }
  [[nodiscard]] bool recurs(std::size_t layer) const {
    return recurrent && layer > 0 && layer < last();
  }
};

/// A matrix [in, out] and then its bias, in the flat vector of parameters.
struct Connection {
  std::int64_t in = 0;
  std::int64_t out = 0;
  std::int64_t offset = 0;

  [[nodiscard]] std::int64_t bias() const { return offset + in * out; }
};

/// Both lists are indexed by the layer that the connection leads to.
struct Connections {
  std::vector<Connection> forward;
  std::vector<Connection> recurrent;
  std::int64_t parameters = 0;

  explicit Connections(const Network& network);
};

/// The array that a `Place` points into.
enum class Space {
  weights,    ///< Constant: the matrices that the passes use, and their transposes.
  cache,      ///< Constant: each layer's activations or, for the last layer, its squared slopes.
  direction,  ///< v
  signals,
  gradient,
  ones,  ///< Not memory: every element is 1.
};

/// The location of a dense row-major matrix, in floats. It advances by `step` each time that its
/// update is repeated.
struct Place {
  Space space;
  std::int64_t offset = 0;
  std::int64_t step = 0;

  [[nodiscard]] Place plus(std::int64_t floats) const { return {space, offset + floats, step}; }
  [[nodiscard]] bool is_constant() const { return space <= Space::cache && step == 0; }
};

/// a [rows, depth] * b [depth, columns]. A transposed a is stored as [depth, rows].
struct Term {
  Place a;
  Place b;
  std::int64_t depth;
  bool transposed = false;
};

/// The elementwise factor that an update applies, given a cached value y. `slope` is y * (1 - y),
/// the derivative of the logistic function, and `factor` is y itself.
enum class Gate { none, slope, factor };
enum class Pass { forward, backward, gradient };

inline constexpr int kMostTerms = 4;

/// c = gate(gates) * (the sum of the terms, plus the old c if `keep`). The multiplication by the
/// gate is elementwise.
struct Update {
  Pass pass;
  Place c;
  std::int64_t rows;
  std::int64_t columns;
  std::vector<Term> terms;
  bool keep = false;
  Gate gate = Gate::none;
  Place gates{Space::cache};

  /// A recurrence is repeated for each remaining time step. It has one term, which reads the c of
  /// the step before.
  std::int64_t repeats = 1;

  [[nodiscard]] bool recurs() const { return c.step != 0; }
};

struct Schedule {
  Network network;
  std::vector<Update> updates;

  /// The offset of each layer in `Space::cache` and in `Space::signals`. A last entry gives the
  /// total size.
  std::vector<std::int64_t> cached;
  std::vector<std::int64_t> signals;

  /// The contents of `Space::weights`. Each connection's matrix is at the given offset, and its
  /// transpose follows it.
  std::vector<std::pair<Connection, std::int64_t>> matrices;
  std::int64_t weight_floats = 0;
  std::int64_t parameters = 0;

  [[nodiscard]] double multiply_adds() const;

  /// Where a connection's matrix, and its transpose, are in `Space::weights`.
  [[nodiscard]] std::int64_t matrix_of(const Connection& connection) const;
  [[nodiscard]] std::int64_t transpose_of(const Connection& connection) const;

  /// Returns the schedule of the same network for another batch size, such as that of a tile.
  [[nodiscard]] Schedule for_batch(std::int64_t batch) const;
};

/// Every matrix that a schedule lays out starts at a multiple of this many floats.
inline constexpr std::int64_t kMatrixAlignment = 32;

Schedule make_schedule(const Network& network);

/// Builds the contents of `Space::weights` from the flat vector of parameters.
std::vector<float> arrange_weights(const Schedule& schedule, const float* flat);

/// The operands of one Gauss-Newton product, which computes Gv = gradient * scale + damping * v.
struct Curvature {
  const float* weights;
  const float* cache;  ///< For the whole batch.
  const float* v;
  float* gv;
  float scale;
  float damping;
};

}  // namespace bench::kernels
