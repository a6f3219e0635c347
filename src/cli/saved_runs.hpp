// Questions about result files that several commands ask.
#pragma once

#include <string>

#include "io/result_reader.hpp"
#include "model/comparison.hpp"

namespace bench::cli {

/// The axis that a run of `bench threshold` was told to follow; empty if none.
std::string saved_axis(const RunContext& context);

/// With warnings of whatever makes the comparison doubtful.
Comparison compare_files(const io::ResultFile& before, const io::ResultFile& after,
                         const Comparison& rules);

}  // namespace bench::cli
