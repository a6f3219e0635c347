#pragma once

#include <vector>

#include "bench/bench.hpp"
#include "model/result.hpp"
#include "render/table/grid.hpp"

namespace bench::cli {

/// Prints results in any format. Those of `workloads` also get their speed-ups and summaries, which
/// go to standard error if standard output is for data.
void print_results(const RunContext& context, bool complete, const std::vector<Result>& results,
                   const Workloads& workloads, render::Format format);

}  // namespace bench::cli
