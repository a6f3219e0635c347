#include "analysis/compare.hpp"

#include <fmt/core.h>

#include <cmath>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>

#include "analysis/change.hpp"
#include "model/identity.hpp"
#include "model/rounds.hpp"
#include "text/strings.hpp"

namespace bench::analysis {
namespace {

// The results that were not skipped: for each case, one for each device that ran it, the fastest
// first. Repeats on one device are combined, and those results are kept in `combined`.
std::vector<std::vector<const Result*>> cases_that_ran(const std::vector<Result>& results,
                                                       CaseKey key, std::deque<Result>& combined) {
  std::vector<const Result*> ran = pointers_to(results);
  std::erase_if(ran, [](const Result* result) { return result->status == Status::skipped; });
  std::vector<std::vector<const Result*>> cases = group_by(ran, key);
  for (std::vector<const Result*>& devices : cases) {
    if (devices.size() == 1) continue;
    for (const auto& repeats : group_by(std::exchange(devices, {}), key_with_id))
      devices.push_back(&combined.emplace_back(combine_rounds(repeats)));
    std::ranges::stable_sort(devices, {}, [](const Result* result) {
      return result->timings ? result->timings->time_s.median : INFINITY;
    });
  }
  return cases;
}

ComparedCase compare_energy(const Result& before, const Result& after) {
  const std::optional<Statistics> first = energy_statistics(before);
  const std::optional<Statistics> second = energy_statistics(after);
  if (!first && !second)
    return {after.spec, Verdict::inconclusive, std::nullopt, "neither side has its energy"};
  if (!first || !second) {
    const Result& lacking = first ? after : before;
    throw InputError(std::string(first ? "NEW" : "OLD") + " has no energy for " +
                     full_name(after.spec) + ": " + why_no_energy(lacking));
  }
  if (before.energy->scope() != after.energy->scope()) {
    throw InputError("the energy of " + full_name(after.spec) + " is from other sensors: " +
                     before.energy->scope() + " in OLD, and " + after.energy->scope() + " in NEW");
  }
  return {after.spec, Verdict::inconclusive, independent_change(*first, *second)};
}

Change change_between(const Statistics& before, const Statistics& after, const Comparison& rules) {
  return rules.paired ? paired_change(before.round_medians(), after.round_medians())
                      : independent_change(before, after);
}

ComparedCase compare_usage(const Result& before, const Result& after, const Comparison& rules) {
  ComparedCase item{after.spec};
  for (const Cost cost : {Cost::time, Cost::cpu, Cost::memory}) {
    const std::optional<Statistics> first = cost_statistics(before, cost);
    const std::optional<Statistics> second = cost_statistics(after, cost);
    if (first && second) {
      item.costs[cost] = change_between(*first, *second, rules);
    } else if (cost == rules.by) {
      throw InputError(fmt::format("{} has no {} for {}", first ? "NEW" : "OLD", cost_noun(cost),
                                   full_name(after.spec)));
    }
  }
  item.change = item.costs.at(rules.by);
  return item;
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
  if (const std::optional<std::string> how = how_the_problem_changed(*before, after))
    return {after.spec, Verdict::inconclusive, std::nullopt, "no verdict, since " + *how};
  if (rules.by == Cost::energy) return compare_energy(*before, after);
  if (rules.by != Cost::time || after.usage) return compare_usage(*before, after, rules);
  // If only one side had the device's clock, both still have the host's.
  const bool same_clock =
      (before->timings->timer == Timer::host) == (after.timings->timer == Timer::host);
  const bool has_host_times =
      before->timings->host_time_s.median > 0 && after.timings->host_time_s.median > 0;
  const auto time = same_clock || !has_host_times ? &Timings::time_s : &Timings::host_time_s;
  const Statistics& first = (*before->timings).*time;
  const Statistics& second = (*after.timings).*time;
  return {after.spec, Verdict::inconclusive, change_between(first, second, rules)};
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
  const CaseKey key = rules.paired ? key_with_id : case_key;
  std::deque<Result> combined;
  const auto old_cases = cases_that_ran(before, key, combined);
  const auto new_cases = cases_that_ran(after, key, combined);
  std::vector<std::span<const Result* const>> unmatched(old_cases.begin(), old_cases.end());
  std::unordered_map<std::string, std::size_t> old_indices;
  for (std::size_t i = 0; i < old_cases.size(); ++i)
    old_indices[key(old_cases[i].front()->spec)] = i;

  std::size_t timed = 0;
  rules.cases.reserve(new_cases.size());
  for (const std::vector<const Result*>& group : new_cases) {
    const auto old_index = old_indices.find(key(group.front()->spec));
    std::span<const Result* const> none;
    auto& left = old_index != old_indices.end() ? unmatched[old_index->second] : none;
    for (const Result* result : group) {
      rules.cases.push_back(compare_case(left.empty() ? nullptr : left.front(), *result, rules));
      if (rules.cases.back().change) ++timed;
      if (left.empty()) continue;
      left = left.subspan(1);
      ++rules.matched;
    }
  }
  if (rules.by == Cost::energy && timed == 0 && rules.count(Verdict::inconclusive) > 0)
    throw InputError(
        "neither side has any energy; measure both with --energy, where there is a sensor");
  for (ComparedCase& item : rules.cases) {
    if (item.change) item.verdict = judge(*item.change, rules.tolerance, timed);
  }
  std::map<std::string, std::string> why_skipped;
  for (const Result& result : after) {
    if (result.status == Status::skipped) why_skipped[key(result.spec)] = result.reason;
  }
  for (const std::span<const Result* const> left : unmatched) {
    for (const Result* result : left)
      rules.cases.push_back(
          {result->spec, Verdict::missing, std::nullopt, why_skipped[key(result->spec)]});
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
