#pragma once

#include <vector>

#include "analysis/report.hpp"
#include "bench/bench.hpp"
#include "store/result_reader.hpp"

namespace bench::cli {

/// Groups and analyses what the files hold. `rules` are for comparing them. Throws `InputError`.
io::report::Contents report_contents(std::vector<io::ResultFile> files, const Workloads& workloads,
                                     const Comparison& rules);

}  // namespace bench::cli
