// Heating runs for people, for spreadsheets, and as a picture.
#pragma once

#include <string>
#include <vector>

#include "model/heat.hpp"

namespace bench::io {

/// "cuda:0, repeat 2", with only what tells it from the others. `fallback` if that is nothing.
std::string heat_run_name(const HeatRun& run, const std::vector<HeatRun>& runs,
                          const std::string& fallback);

/// `load` says what made the heat, or which file it was read from.
std::string heat_table(const std::vector<HeatRun>& runs, const std::string& load, double limit_c,
                       bool markdown);

/// A row for each sample.
std::string heat_csv(const std::vector<HeatRun>& runs);

/// A chart for each device, with its samples, their fits and the limit.
std::string heat_svg(const std::vector<HeatRun>& runs, const std::string& load, double limit_c);

}  // namespace bench::io
