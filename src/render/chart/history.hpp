#pragma once

#include <vector>

#include "model/history.hpp"
#include "render/chart/picture.hpp"

namespace bench::render {

/// Each series against the number of each run, with its levels as a line and its steps marked.
/// Those that have changed come first.
std::vector<Figure> trend_figures(const History& history);

/// How many series have changed.
std::size_t count_changed_trends(const History& history);

}  // namespace bench::render
