#pragma once

#include <utility>
#include <vector>

#include "analysis/fleet_runs.hpp"

namespace bench::analysis {

/// Judges each case on each device against the same case on the other devices of its model.
Fleet judge_fleet(const std::vector<ResultFile>& files, const FleetRules& rules);

using DeviceCell = std::pair<const FleetDevice*, const FleetCell*>;

/// The cells of all devices that have one of these standings, the worst first.
std::vector<DeviceCell> worst_cells(const Fleet& fleet, const std::vector<Standing>& standings);

}  // namespace bench::analysis
