#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/workload.hpp"
#include "runner/request.hpp"

namespace bench::studies {

/// Draws the cases of `bench check`: small ones, of the shapes at which kernels tend to go wrong.
/// A trial is a request with one value for each parameter, and it is run once, without warm-up.
class Trials {
 public:
  /// A parameter that `asked` gives keeps its value, or takes one from its sweep. `workload` must
  /// outlive this. Throws `InputError` if `asked` has a value that is not valid.
  Trials(const Workload& workload, runner::Request asked, std::vector<Distribution> distributions);

  /// Everything in a trial follows from its seed, which is the asked one plus `index`. Throws
  /// `InputError` if no case is possible with the asked values.
  [[nodiscard]] runner::Request draw(std::int64_t index) const;

  /// Copies of `trial` in which `size` is smaller, starting with the smallest.
  static std::vector<runner::Request> smaller(const runner::Request& trial, const Parameter& size);

  /// Whether trials draw a value for this parameter when none is given.
  static bool draws(const Parameter& parameter);

  /// The whole-number parameters that are drawn.
  [[nodiscard]] const std::vector<Parameter>& sizes() const { return sizes_; }

 private:
  [[nodiscard]] runner::Request without_sizes(std::uint64_t seed) const;
  [[nodiscard]] double cost_of(const runner::Request& trial) const;

  const Workload& workload_;
  Description description_;
  runner::Request asked_;
  std::vector<Distribution> distributions_;
  std::vector<Parameter> sizes_;
};

}  // namespace bench::studies
