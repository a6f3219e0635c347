// Heating runs for people, for spreadsheets, and as a picture.
#pragma once

#include <string>
#include <vector>

#include "model/heat.hpp"
#include "render/chart/chart.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// "cuda:0, repeat 2", with only what tells it from the others. `fallback` if that is nothing.
std::string heat_run_name(const HeatRun& run, const std::vector<HeatRun>& runs,
                          const std::string& fallback);

/// A sentence on its samples and its load.
std::string heat_account(const HeatRun& run);

/// A row for each term of each fit.
Grid heat_fits(const HeatRun& run, double limit_c);

/// Sentences on fits that were refused, the limit, throughput and throttling.
std::vector<std::string> heat_remarks(const HeatRun& run, double limit_c);

/// `load` says what made the heat, or which file it was read from.
std::string heat_table(const std::vector<HeatRun>& runs, const std::string& load, double limit_c,
                       bool markdown);

/// A row for each sample.
std::string heat_csv(const std::vector<HeatRun>& runs);

/// A chart for each device, with its samples, their fits and the limit.
std::vector<Chart> heat_charts(const std::vector<HeatRun>& runs, const std::string& load,
                               double limit_c);

/// Those charts as an SVG file.
std::string heat_svg(const std::vector<HeatRun>& runs, const std::string& load, double limit_c);

}  // namespace bench::render
