#pragma once

#include <string>

#include "io/grid.hpp"
#include "model/comparison.hpp"

namespace bench::io {

/// `format` is table, markdown, json or csv.
std::string comparison_report(const Comparison& comparison, Format format);

}  // namespace bench::io
