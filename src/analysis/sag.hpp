// Finds how far a device's rate of runs fell under a load.
#pragma once

#include <optional>
#include <vector>

#include "bench/problem.hpp"
#include "model/health.hpp"

namespace bench::analysis {

/// A fifth of a load.
struct LoadPart {
  LoadInterval whole;
  double rate = 0;  ///< Runs a second.
  std::optional<double> mean_clock_hz{};
};

struct Sag {
  LoadPart first;
  LoadPart last;

  /// The largest fall from one part to a later one, beyond what a power cap took from the clock.
  LoadPart from{};
  LoadPart to{};
  double share = 0;
};

/// There must be an interval.
Sag find_sag(const std::vector<LoadInterval>& intervals, DeviceKind kind);

}  // namespace bench::analysis
