#include "analysis/compare.hpp"

#include <map>
#include <set>

#include "analysis/change.hpp"
#include "model/identity.hpp"
#include "model/rounds.hpp"

namespace bench::analysis {
namespace {

std::vector<Result> cases_that_ran(std::vector<Result> results) {
  std::erase_if(results, [](const Result& result) { return result.status == Status::skipped; });
  return combine_repeats(results, case_key);
}

ComparedCase compare_energy(const Result& before, const Result& after) {
  const std::optional<Statistics> first = energy_statistics(before);
  const std::optional<Statistics> second = energy_statistics(after);
  if (!first && !second)
    return {after.spec, Verdict::inconclusive, std::nullopt, "neither side has its energy"};
  if (!first || !second) {
    const Result& lacking = first ? after : before;
    throw InputError(
        std::string(first ? "NEW" : "OLD") + " has no energy for " + full_name(after.spec) + ": " +
        (lacking.energy ? lacking.energy->reasons() : "it was measured without --energy"));
  }
  if (before.energy->scope() != after.energy->scope()) {
    throw InputError("the energy of " + full_name(after.spec) + " is from other sensors: " +
                     before.energy->scope() + " in OLD, and " + after.energy->scope() + " in NEW");
  }
  return {after.spec, Verdict::inconclusive, independent_change(*first, *second)};
}

// A case that has times on both sides is judged later, when the number of those is known.
ComparedCase compare_case(const Result* before, const Result& after, const Comparison& rules) {
  if (!after.timings) {
    const bool known = before != nullptr && !before->timings;
    return {after.spec, known ? Verdict::inconclusive : Verdict::failed, std::nullopt,
            (known ? "failed on both sides: " : "") + after.reason};
  }
  if (before == nullptr) return {after.spec, Verdict::added};
  if (!before->timings) return {after.spec, Verdict::fixed, std::nullopt, before->reason};
  if (rules.by == Cost::energy) return compare_energy(*before, after);
  const Statistics& first = before->timings->time_s;
  const Statistics& second = after.timings->time_s;
  return {after.spec, Verdict::inconclusive,
          rules.paired ? paired_change(first.round_medians(), second.round_medians())
                       : independent_change(first, second)};
}

using Traits = std::map<std::string, std::set<std::string>>;

Traits traits_of(const std::vector<const RunContext*>& contexts) {
  Traits traits;
  const auto add = [&](const std::string& name, const std::string& value) {
    if (!value.empty()) traits[name].insert(value);
  };
  for (const RunContext* context : contexts) {
    add("host", context->host.name);
    add("CPU", context->host.cpu);
    add("SIMD target", context->host.simd);
    add("usable threads", std::to_string(context->host.usable_threads));
    add("system", context->host.os);
    add("compiler", context->compiler);
    add("build type", context->build_type);
    for (const auto& [name, version] : context->libraries) add(name, version);
    for (const DeviceInfo& device : context->devices) {
      if (device.kind != DeviceKind::cpu) add("GPU", device.name);
      add("driver", device.driver);
    }
  }
  return traits;
}

}  // namespace

Comparison compare(const std::vector<Result>& before, const std::vector<Result>& after,
                   Comparison rules) {
  const std::vector<Result> old_cases = cases_that_ran(before);
  std::map<std::string, const Result*> unmatched;
  for (const Result& result : old_cases) unmatched[case_key(result.spec)] = &result;

  std::size_t timed = 0;
  for (const Result& result : cases_that_ran(after)) {
    const auto match = unmatched.extract(case_key(result.spec));
    rules.cases.push_back(compare_case(match ? match.mapped() : nullptr, result, rules));
    if (match) ++rules.matched;
    if (rules.cases.back().change) ++timed;
  }
  if (rules.by == Cost::energy && timed == 0 && rules.count(Verdict::inconclusive) > 0)
    throw InputError(
        "neither side has any energy; measure both with --energy, where there is a sensor");
  for (ComparedCase& item : rules.cases) {
    if (item.change) item.verdict = judge(*item.change, rules.tolerance, timed);
  }
  for (const Result& result : old_cases) {
    if (unmatched.contains(case_key(result.spec)))
      rules.cases.push_back({result.spec, Verdict::missing});
  }
  return rules;
}

std::vector<std::string> machine_differences(const std::vector<const RunContext*>& before,
                                             const std::vector<const RunContext*>& after) {
  const auto listed = [](const std::set<std::string>& values) {
    return join({values.begin(), values.end()}, ", ");
  };
  const Traits later = traits_of(after);
  std::vector<std::string> differences;
  for (const auto& [name, values] : traits_of(before)) {
    if (later.contains(name) && later.at(name) != values)
      differences.push_back(name + " was " + listed(values) + " and is " + listed(later.at(name)));
  }
  return differences;
}

}  // namespace bench::analysis
