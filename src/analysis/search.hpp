#pragma once

#include <optional>

#include "model/threshold.hpp"

namespace bench::analysis {

/// Where a search should measure next, given a row that has both ends of its range; empty when it
/// is done. It bisects until the crossover is known to 3%, and then tries sizes well to each side.
/// If B loses at a larger one after all, the crossover moves up there and the bisection goes on.
std::optional<Value> next_size(const ThresholdRow& row);

}  // namespace bench::analysis
