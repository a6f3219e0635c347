#pragma once

#include <optional>
#include <span>

#include "model/heat.hpp"

namespace bench::analysis {

/// Least squares over samples in time order. A fit that the samples cannot pin down is refused: one
/// whose time constant is under a sampling interval or over three windows, or whose R² is under
/// 0.3.
HeatFit fit_heat(std::span<const HeatSample> samples);

/// Fits `window_s`, counted from the first sample. Without one, it fits the load and the cooling
/// where the samples say which is which, and otherwise all of them.
void fit_run(HeatRun& run, const std::optional<Interval>& window_s = std::nullopt);

}  // namespace bench::analysis
