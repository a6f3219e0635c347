#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/array.hpp"

namespace bench {

/// Compares a run's outputs with a workload's float64 reference. Every element must be finite,
/// unless the reference has the same infinity. Every output array must be compared at least in
/// part. Integers must match exactly.
class Verifier {
 public:
  virtual ~Verifier() = default;

  /// An array as it was before the run, and as it was after it. Both are in host memory.
  [[nodiscard]] virtual const Array& input(std::string_view name) const = 0;
  [[nodiscard]] virtual const Array& output(std::string_view name) const = 0;

  /// States the right values of output `name` from row-major position `offset` on. A complex
  /// element counts as two values, real then imaginary. Give each value at most once; the result
  /// records the share of the output that was given.
  virtual void expect(std::string_view name, std::int64_t offset,
                      std::span<const double> values) = 0;
};

/// Takes a workload's estimate of the error that rounding causes in a right kernel's outputs.
class RoundingErrors {
 public:
  virtual ~RoundingErrors() = default;

  [[nodiscard]] virtual const Array& input(std::string_view name) const = 0;

  /// States the absolute errors of output `name`, at positions as in `Verifier::expect`.
  virtual void allow(std::string_view name, std::int64_t offset,
                     std::span<const double> errors) = 0;
};

/// A further check of the same kernel on other inputs, for faults that the timed inputs would hide.
struct Probe {
  std::string name;
  double tolerance = 0;
  Arrays inputs;  ///< Replacements for declared arrays.

  /// If a `source` is replaced: the arrays that `Workload::prepare` would derive from it, in the
  /// order in which it gave theirs to `Context::store` and `Context::keep`.
  std::vector<Array> stored{};
};

}  // namespace bench
