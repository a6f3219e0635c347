#pragma once

#include <algorithm>
#include <utility>

namespace bench::harness {

/// Spaces the checks of a long load, so that they take about 1% of its time.
///
/// A single check can be far slower than the rest, because its thread lost the CPU or because it
/// had to compute the reference. Waiting 100 times that long would leave much of the load
/// unchecked, so the wait follows the quicker of the last two checks.
class CheckPace {
 public:
  [[nodiscard]] bool is_due(double now_s) const { return now_s >= due_s_; }

  /// Notes a check that began at `start_s`, and kept the device from its load for `cost_s`.
  void note(double start_s, double cost_s) {
    const double previous_cost_s = std::exchange(last_cost_s_, cost_s);
    due_s_ = start_s + std::min(cost_s, previous_cost_s) / kShare;
  }

 private:
  static constexpr double kShare = 0.01;

  double due_s_ = 0;
  double last_cost_s_ = 0;
};

}  // namespace bench::harness
