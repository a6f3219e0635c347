#pragma once

#include <string>

#include "model/comparison.hpp"

namespace bench::render {

/// "FAILED: 1 slower, 7 same, at a tolerance of 5.0%."
std::string comparison_conclusion(const Comparison& comparison);

}  // namespace bench::render
