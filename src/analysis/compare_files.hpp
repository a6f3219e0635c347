// Questions about result files that several commands ask.
#pragma once

#include <string>

#include "model/comparison.hpp"
#include "store/result_reader.hpp"

namespace bench::analysis {

/// The axis that a run of `bench threshold` was told to follow; empty if none.
std::string saved_axis(const RunContext& context);

/// With warnings of whatever makes the comparison doubtful.
Comparison compare_files(const store::ResultFile& before, const store::ResultFile& after,
                         const Comparison& rules);

}  // namespace bench::analysis
