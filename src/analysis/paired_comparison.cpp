#include "analysis/paired_comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/case_labels.hpp"
#include "analysis/compare.hpp"
#include "model/identity.hpp"
#include "text/units.hpp"

namespace bench::analysis {
namespace {

// Empty if the case's failures, if it has any, need not fail the gate.
std::optional<std::string> grave_failure(const Result& before, const Result& after,
                                         Failures failures) {
  if (failures != Failures::new_ones && after.status == Status::failed)
    return (before.status == Status::failed ? "failed on both sides: " : "") + after.reason;
  if (failures == Failures::on_either_side && before.status == Status::failed)
    return "OLD failed: " + before.reason;
  return std::nullopt;
}

}  // namespace

Comparison compare_pairs(const std::vector<Result>& before, const std::vector<Result>& after,
                         Comparison rules, Failures failures) {
  rules.paired = true;
  Comparison comparison = compare(before, after, rules);
  const SuiteLabels labels(specs_of(before));
  std::map<std::string, std::string> grave;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (const auto reason = grave_failure(before[i], after[i], failures))
      grave[key_with_id(after[i].spec)] = *reason;
    if (before[i].status == Status::skipped && after[i].status != Status::skipped) {
      comparison.warnings.push_back(
          fmt::format("OLD cannot run {}: {}", labels.name(before[i].spec), before[i].reason));
    }
  }
  for (ComparedCase& item : comparison.cases) {
    if (const auto found = grave.find(key_with_id(item.spec)); found != grave.end())
      item = {item.spec, Verdict::failed, std::nullopt, found->second};
  }
  if (comparison.matched == 0 && !comparison.warnings.empty())
    throw InputError("no case matches: " + comparison.warnings.front());

  const auto open = std::ranges::count_if(comparison.cases, [](const ComparedCase& item) {
    return item.change && item.verdict == Verdict::inconclusive;
  });
  if (open > 0) {
    comparison.warnings.push_back("time ran out for " + format_count(open, "case") +
                                  "; raise --max-time");
  }
  return comparison;
}

}  // namespace bench::analysis
