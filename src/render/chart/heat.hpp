#pragma once

#include <string>
#include <vector>

#include "model/heat.hpp"
#include "render/chart/chart.hpp"

namespace bench::render {

/// A chart for each device, with its samples, their fits and the limit. `load` says what made the
/// heat.
std::vector<Chart> heat_charts(const std::vector<HeatRun>& runs, const std::string& load);

}  // namespace bench::render
