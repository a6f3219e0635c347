#pragma once

#include "model/comparison.hpp"
#include "model/result_file.hpp"

namespace bench::analysis {

/// Compares the cases of two files, and adds a warning for whatever makes that doubtful.
Comparison compare_files(const ResultFile& before, const ResultFile& after,
                         const Comparison& rules);

}  // namespace bench::analysis
