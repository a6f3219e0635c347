#pragma once

#include <vector>

#include "model/threshold.hpp"
#include "render/chart/picture.hpp"

namespace bench::render {

/// A figure for each row: both rivals' costs along the axis, with a line at the crossover.
std::vector<Figure> threshold_figures(const Thresholds& thresholds);

}  // namespace bench::render
