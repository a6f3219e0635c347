#pragma once

#include <string>

#include "model/threshold.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// `format` is table, markdown, json or csv.
std::string threshold_report(const Thresholds& thresholds, Format format);

/// Each row's crossover, or "none", on a line.
std::string crossover_lines(const Thresholds& thresholds);

}  // namespace bench::render
