#pragma once

#include <vector>

#include "model/history.hpp"
#include "render/chart/chart.hpp"

namespace bench::render {

struct TrendCharts {
  std::vector<Chart> charts{};
  std::size_t changed = 0;  ///< So many of them have a step, and these come first.
};

/// Each series against the number of each run, with its levels as a line and its steps marked.
TrendCharts trend_charts(const History& history);

}  // namespace bench::render
