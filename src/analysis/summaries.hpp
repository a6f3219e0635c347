// What a workload has to say about its own results.
#pragma once

#include <vector>

#include "analysis/case_labels.hpp"
#include "bench/bench.hpp"
#include "model/result.hpp"

namespace bench::analysis {

/// The workload that `results` are all of. Null if it is not among `workloads`, or if any result
/// has other parameters than it declares, as one that was resumed from another release may.
const Workload* workload_of(const std::vector<Result>& results, const Workloads& workloads);

/// The workload's tables, for the cases that were timed or surveyed.
std::vector<Summary> summaries(const std::vector<Result>& results, const Workload& workload,
                               const CaseLabels& labels);

}  // namespace bench::analysis
