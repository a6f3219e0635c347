#include "analysis/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "analysis/change.hpp"
#include "analysis/machines.hpp"
#include "model/hosts.hpp"
#include "model/identity.hpp"
#include "model/rounds.hpp"

namespace bench::analysis {
namespace {

using Results = std::vector<const Result*>;

double median_or_infinity(const Result* result) {
  return result->timings ? result->timings->time_s.median : INFINITY;
}

// For each host that ran a case, a result for each of its devices, the fastest first.
using ResultsByHost = std::map<std::string, Results, NaturalOrder>;

const CaseSpec& spec_of(const ResultsByHost& hosts) { return hosts.begin()->second.front()->spec; }

// The results that were not skipped, case by case. Repeats on one device of one host are combined,
// and those results are kept in `combined`.
std::vector<ResultsByHost> cases_that_ran(const std::vector<Result>& results,
                                          const std::string& own_host, CaseKey key,
                                          std::deque<Result>& combined) {
  Results ran = pointers_to(results);
  std::erase_if(ran, [](const Result* result) { return result->status == Status::skipped; });
  std::vector<ResultsByHost> cases;
  for (const Results& group : group_by(ran, key)) {
    ResultsByHost& hosts = cases.emplace_back();
    for (const Result* result : group)
      hosts[result->origin ? result->origin->host.name : own_host].push_back(result);
    for (auto& [host, devices] : hosts) {
      if (devices.size() == 1) continue;
      for (const Results& repeats : group_by(std::exchange(devices, {}), key_with_id))
        devices.push_back(&combined.emplace_back(combine_rounds(repeats)));
      std::ranges::stable_sort(devices, {}, median_or_infinity);
    }
  }
  return cases;
}

// The host with the median time, of those that have one. It stands in for a host that OLD lacks.
std::string typical_host(const ResultsByHost& hosts) {
  std::vector<std::pair<double, std::string>> timed;
  for (const auto& [host, devices] : hosts) {
    if (devices.front()->timings) timed.emplace_back(median_or_infinity(devices.front()), host);
  }
  if (timed.empty()) return hosts.begin()->first;
  std::ranges::sort(timed);
  return timed[timed.size() / 2].second;
}

// The two sides of a comparison of one case. Either may be null.
struct Match {
  const Result* before;
  const Result* after;
  std::string old_host;
  std::string host;
};

void match_hosts(const ResultsByHost& before, const ResultsByHost& after,
                 std::vector<Match>& matches) {
  const std::string stand_in = before.empty() ? "" : typical_host(before);
  bool shares_a_host = false;
  for (const auto& [host, devices] : after) {
    shares_a_host = shares_a_host || before.contains(host);
    const std::string& old_host = before.contains(host) ? host : stand_in;
    const Results old_devices = before.empty() ? Results() : before.at(old_host);
    for (std::size_t i = 0; i < std::max(devices.size(), old_devices.size()); ++i) {
      const auto device_of = [i](const Results& all) { return i < all.size() ? all[i] : nullptr; };
      matches.push_back({device_of(old_devices), device_of(devices), old_host, host});
    }
  }
  // Where the sides have no host in common, as with CI runners, no host was expected to return.
  if (!after.empty() && !shares_a_host) return;
  for (const auto& [host, devices] : before) {
    if (after.contains(host)) continue;
    for (const Result* result : devices) matches.push_back({result, nullptr, host, ""});
  }
}

// In the order of NEW's cases, and then what only OLD has.
std::vector<Match> match_cases(const std::vector<ResultsByHost>& before,
                               const std::vector<ResultsByHost>& after, CaseKey key) {
  std::unordered_map<std::string, const ResultsByHost*> unmatched;
  for (const ResultsByHost& hosts : before) unmatched[key(spec_of(hosts))] = &hosts;
  const ResultsByHost none;
  std::vector<Match> matches;
  for (const ResultsByHost& hosts : after) {
    const auto old = unmatched.extract(key(spec_of(hosts)));
    match_hosts(old ? *old.mapped() : none, hosts, matches);
  }
  for (const ResultsByHost& hosts : before) {
    if (unmatched.contains(key(spec_of(hosts)))) match_hosts(hosts, none, matches);
  }
  std::stable_partition(matches.begin(), matches.end(),
                        [](const Match& match) { return match.after != nullptr; });
  return matches;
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

}  // namespace

Comparison compare(const std::vector<Result>& before, const std::vector<Result>& after,
                   Comparison rules, const ComparedHosts& hosts) {
  const CaseKey key = rules.paired ? key_with_id : case_key;
  std::map<std::string, std::string> why_skipped;
  for (const Result& result : after) {
    if (result.status == Status::skipped) why_skipped[key(result.spec)] = result.reason;
  }
  std::deque<Result> combined;
  const std::vector<Match> matches =
      match_cases(cases_that_ran(before, hosts.before, key, combined),
                  cases_that_ran(after, hosts.after, key, combined), key);

  std::size_t timed = 0;
  rules.cases.reserve(matches.size());
  for (const Match& match : matches) {
    ComparedCase& item = rules.cases.emplace_back(
        match.after != nullptr ? compare_case(match.before, *match.after, rules)
                               : ComparedCase{match.before->spec, Verdict::missing, std::nullopt,
                                              why_skipped[key(match.before->spec)]});
    if (item.change) ++timed;
    if (match.before != nullptr && match.after != nullptr) ++rules.matched;
    if (!hosts.are_named) continue;
    item.old_host = match.old_host;
    item.host = match.host;
  }
  if (rules.by == Cost::energy && timed == 0 && rules.count(Verdict::inconclusive) > 0)
    throw InputError(
        "neither side has any energy; measure both with --energy, where there is a sensor");
  for (ComparedCase& item : rules.cases) {
    if (item.change) item.verdict = judge(*item.change, rules.tolerance, timed);
  }
  return rules;
}

std::optional<std::string> why_not_comparable(const Result& before, const Result& after, Cost by) {
  if (auto change = how_the_problem_changed(before, after)) return change;
  if (by == Cost::energy && before.energy->scope() != after.energy->scope())
    return "its energy is from other sensors";
  const auto by_host = [](const Result& result) { return result.timings->timer == Timer::host; };
  if (by == Cost::time && by_host(before) != by_host(after)) return "another clock has timed it";
  return std::nullopt;
}

std::vector<std::string> machine_differences(const std::vector<const RunContext*>& before,
                                             const std::vector<const RunContext*>& after) {
  const auto listed = [](const std::set<std::string>& values) {
    return name_some({values.begin(), values.end()});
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
