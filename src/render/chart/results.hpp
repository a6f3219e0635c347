#pragma once

#include <vector>

#include "analysis/report.hpp"
#include "render/chart/picture.hpp"

namespace bench::render {

/// What `--plot` draws for measured cases. For each workload, those are the charts of its own
/// metrics, and then time and energy: against each swept parameter or, if there is none, as bars.
/// Rooflines come last.
std::vector<Figure> result_figures(const analysis::Report& report);

}  // namespace bench::render
