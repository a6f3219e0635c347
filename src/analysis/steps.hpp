// Finds the lasting changes of level in a series of measurements.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/history.hpp"

namespace bench::analysis {

/// The steps, in order, that are beyond both the series' noise and `tolerance`. Each level lasts
/// for at least `kShortestLevel` values. The values must be above zero.
std::vector<Step> find_steps(std::span<const double> values, double tolerance);

/// The last one or two values, if they stand clear of the level that `steps` end on.
std::optional<Step> find_recent_change(std::span<const double> values,
                                       const std::vector<Step>& steps, double tolerance);

}  // namespace bench::analysis
