// The words and tables about a fleet that the terminal and the report share.
#pragma once

#include <string>
#include <vector>

#include "model/fleet.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// A short name for each of the fleet's cases, without the model of device.
std::vector<std::string> case_names(const Fleet& fleet);

/// "node3 cuda:1", or only the host if its CPU is meant.
std::string device_label(const FleetDevice& device);

/// A row for each failure. The failed cases of one device share a row.
Grid failure_table(const Fleet& fleet);

/// A sentence for each standing that is neither a failure, an outlier nor typical.
std::vector<std::string> fleet_remarks(const Fleet& fleet);

/// "FAILED: 1 of 8 hosts is slow or faulty, at a tolerance of 10%: node3."
std::string fleet_conclusion(const Fleet& fleet);

}  // namespace bench::render
