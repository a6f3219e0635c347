// What the terminal and the HTML report say about a heating run.
#pragma once

#include <string>
#include <vector>

#include "model/heat.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// "cuda:0, repeat 2": only what tells this run from the others, or `fallback` if nothing does.
std::string heat_run_name(const HeatRun& run, const std::vector<HeatRun>& runs,
                          const std::string& fallback);

/// A sentence on its samples and its load.
std::string heat_account(const HeatRun& run);

/// A sentence on the columns and units that a log was read by.
std::string log_columns_account(const LogColumns& columns);

/// A row for each term of each fit.
Grid heat_fits(const HeatRun& run);

/// Sentences on fits that were refused, the limit, throughput and throttling.
std::vector<std::string> heat_remarks(const HeatRun& run);

}  // namespace bench::render
