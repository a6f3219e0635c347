#include "analysis/summaries.hpp"

#include <algorithm>

namespace bench::analysis {

const Workload* workload_of(const std::vector<Result>& results, const Workloads& workloads) {
  // A Python file may have the name of a built-in workload.
  const CaseSpec& spec = results.front().spec;
  const auto found = std::ranges::find_if(workloads, [&](const auto& each) {
    const Description description = each->describe();
    return description.name == spec.workload && description.file.empty() == !spec.workload_source;
  });
  if (found == workloads.end()) return nullptr;
  const Workload* workload = found->get();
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
