// Questions about result files that several commands ask.
#pragma once

#include <string>

#include "model/comparison.hpp"
#include "store/result_reader.hpp"

namespace bench::cli {

/// The axis that a run of `bench threshold` was told to follow; empty if none.
std::string saved_axis(const RunContext& context);

/// With warnings of whatever makes the comparison doubtful.
Comparison compare_files(const io::ResultFile& before, const io::ResultFile& after,
                         const Comparison& rules);

}  // namespace bench::cli
