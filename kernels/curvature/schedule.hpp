// The Gauss-Newton product J'J v of a logistic network, as a list of updates to matrices. Every
// form of the kernel runs such a list, for the whole batch or for one tile of it at a time.
//
// A layer's matrices are [steps * batch, width], a step after the other. Going forward, its signal
// is how its activations change along v. Going back, the same memory holds the derivative by its
// inputs. The gradient is the product of each layer's activations and the next one's signal.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace bench::kernels {

struct Network {
  std::vector<std::int64_t> widths;
  bool recurrent;  ///< Whether the hidden layers are.
  std::int64_t batch;
  std::int64_t steps;

  [[nodiscard]] std::int64_t rows() const { return batch * steps; }
  [[nodiscard]] std::size_t last() const { return widths.size() - 1; }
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

enum class Space {
  weights,    ///< Constant: the matrices that the passes use, and their transposes.
  cache,      ///< Constant: each layer's activations, but the last layer's squared slopes.
  direction,  ///< v
  signals,
  gradient,
  ones,  ///< Not memory: every element is 1.
};

/// A dense row-major matrix. It moves by `step` each time that its update is repeated.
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

enum class Gate { none, slope, factor };  ///< The slope of the logistic function is y * (1 - y).
enum class Pass { forward, backward, gradient };

inline constexpr int kMostTerms = 4;

/// c = gate(gates) * (c, if `keep`, + the sum of the terms), element by element.
struct Update {
  Pass pass;
  Place c;
  std::int64_t rows;
  std::int64_t columns;
  std::vector<Term> terms;
  bool keep = false;
  Gate gate = Gate::none;
  Place gates{Space::cache};

  /// A recurrence: its one term takes the c of the time before.
  std::int64_t repeats = 1;

  [[nodiscard]] bool recurs() const { return c.step != 0; }
};

struct Schedule {
  Network network;
  std::vector<Update> updates;

  /// Where each layer is in the cache and the signals, and then where they end.
  std::vector<std::int64_t> cached;
  std::vector<std::int64_t> signals;

  /// What is in `Space::weights`: pairs of a connection's matrix, here, and its transpose, after
  /// it.
  std::vector<std::pair<Connection, std::int64_t>> matrices;
  std::int64_t weight_floats = 0;
  std::int64_t parameters = 0;

  [[nodiscard]] double multiply_adds() const;

  /// The same for a tile of the batch.
  [[nodiscard]] Schedule for_batch(std::int64_t batch) const;
};

/// Every matrix that a schedule lays out starts at a multiple of this many floats.
inline constexpr std::int64_t kMatrixAlignment = 32;

Schedule make_schedule(const Network& network);

/// The contents of `Space::weights`, from the flat vector.
std::vector<float> arrange_weights(const Schedule& schedule, const float* flat);

/// One product's memory. Gv = gradient * scale + damping * v.
struct Curvature {
  const float* weights;
  const float* cache;  ///< For the whole batch.
  const float* v;
  float* gv;
  float scale;
  float damping;
};

}  // namespace bench::kernels
