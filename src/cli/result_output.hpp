#pragma once

#include <vector>

#include "bench/bench.hpp"
#include "model/result_file.hpp"
#include "render/table/grid.hpp"

namespace bench::cli {

/// One result as one line of JSON.
void print_json_line(const Result& result);

/// Prints results in any format. Those of `workloads` also get their speed-ups and summaries, which
/// go to standard error if standard output is for data.
void print_results(const ResultFile& file, const Workloads& workloads, render::Format format);

}  // namespace bench::cli
