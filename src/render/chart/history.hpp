#pragma once

#include <string>

#include "model/history.hpp"
#include "render/chart/chart.hpp"

namespace bench::render {

/// One series against the number of each run, with its levels as a line and its steps marked.
Chart trend_chart(const Trend& trend, const History& history, const std::string& title);

}  // namespace bench::render
