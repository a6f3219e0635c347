#include "analysis/summaries.hpp"

#include <algorithm>

#include "model/workloads.hpp"

namespace bench::analysis {

const Workload* workload_of(const std::vector<Result>& results, const Workloads& workloads) {
  const Workload* workload = find_workload(workloads, results.front().spec.workload);
  if (workload == nullptr) return nullptr;
  std::vector<Parameter> stored = workload->describe().parameters;
  std::erase_if(stored, [](const Parameter& parameter) { return !parameter.sets.empty(); });
  const bool all_match = std::ranges::all_of(results, [&](const Result& result) {
    return std::ranges::equal(result.spec.params.entries(), stored, {},
                              &Params::Entries::value_type::first, &Parameter::name);
  });
  return all_match ? workload : nullptr;
}

std::vector<Summary> summaries(const std::vector<Result>& results, const Workload& workload,
                               const CaseLabels& labels) {
  std::vector<Finding> findings;
  for (const Result& result : results) {
    if (!result.timings && result.skip_cause != SkipCause::survey) continue;
    findings.push_back(
        {result.spec.params, labels.conditions(result.spec), result.metrics,
         result.timings ? std::optional(result.timings->time_s.median) : std::nullopt});
  }
  return workload.summarise(findings);
}

}  // namespace bench::analysis
