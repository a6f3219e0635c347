#pragma once

#include <string>

#include "model/comparison.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// "FAILED: 1 slower, 7 same, at a tolerance of 5.0%."
std::string comparison_conclusion(const Comparison& comparison);

/// `format` is table, markdown, json or csv.
std::string comparison_report(const Comparison& comparison, Format format);

}  // namespace bench::render
