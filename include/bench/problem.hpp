#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/array.hpp"
#include "bench/parameters.hpp"

namespace bench {

enum class DeviceKind { cpu, cuda };

enum class Impl {
  reference,  ///< float64, on the CPU
  baseline,   ///< plain, one operation at a time
  tuned,
};

/// What a workload is told about the case in hand.
struct Case {
  Params params;
  Impl impl = Impl::tuned;
  DeviceKind device = DeviceKind::cpu;
  std::uint64_t seed = 0;
  int threads = 1;  ///< As `Context::threads` will give it, for working memory that grows with it.

  /// The code is from a user's file, and not the workload's own. `impl` is then `tuned`.
  bool is_outside = false;
};

/// How the harness treats an array.
enum class Role {
  input,     ///< Read by each run, and copied in by each under `--transfer`.
  constant,  ///< Read by each run, but stays on the device, as weights do.
  source,    ///< Stays on the host. `Workload::prepare` derives the stored form from it.
  in_place,  ///< An input that the run overwrites with an output. Restored before a check.
  output,    ///< Poisoned before a check, and copied out by each run under `--transfer`.
  derived,   ///< An output that `Workload::derive` works out on the host, untimed, from the others.
};

/// Whether a run writes to an array of this role.
inline bool is_written(Role role) { return role == Role::output || role == Role::in_place; }

/// The values that an `--input` file may have in an array, both ends included.
struct Bounds {
  double min = 0;
  double max = 0;
  std::string reason;
};

/// An input and an output may share a name.
struct ArraySpec {
  std::string name;
  DType dtype = DType::float32;
  Shape shape;
  Role role = Role::input;

  /// An `--input` file may leave this array out, and it is then generated.
  bool optional = false;

  /// The array is `Problem::cycle` equal slices, of which a run uses only slice `Call::index()`.
  bool sliced = false;

  std::optional<Bounds> bounds{};

  /// The shape that files have and that `Workload::generate` fills, where that is smaller than the
  /// array. An input repeats those elements to its end, and of an output only those are saved. A
  /// file may leave out a first axis of length 1.
  std::optional<Shape> distinct{};

  /// For an output whose last axis joins parts of different scales, such as the layers of a
  /// gradient: their lengths. Each is then judged by its own scale.
  Shape blocks{};

  /// For an output that must be closer than the others: its own tolerance, in every check.
  std::optional<double> tolerance{};

  [[nodiscard]] const Shape& file_shape() const { return distinct ? *distinct : shape; }

  /// Whether its values come from a file or the seed.
  [[nodiscard]] bool is_given() const { return role != Role::output && role != Role::derived; }
  [[nodiscard]] bool is_on_device() const { return role != Role::source && role != Role::derived; }
};

/// The least that one run must do, from which rates are computed.
struct Work {
  double flops = 0;
  double bytes = 0;
};

/// Everything about a case that is known without allocating anything.
struct Problem {
  std::vector<ArraySpec> arrays;
  Work work;

  /// The largest error allowed in each output array, as |out - reference| / |reference|.
  double tolerance = 1e-5;

  /// What `Context::scratch`, `store` and `keep` will be asked for, in all.
  std::int64_t scratch_bytes = 0;

  /// Host memory that generation, encoding and verification need beyond the arrays.
  std::int64_t host_scratch_bytes = 0;

  /// How many different runs are taken in turn. A check covers one whole cycle.
  std::int64_t cycle = 1;

  /// How many bits fewer than float32's 24 a right kernel may keep of the values that it works on,
  /// such as 13 for float16. The check needs it to estimate rounding errors on awkward inputs.
  int dropped_bits = 0;
};

}  // namespace bench
