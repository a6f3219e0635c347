#include "model/rounds.hpp"

#include <algorithm>
#include <set>

namespace bench {
namespace {

Timings pool_timings(const std::vector<const Result*>& rounds) {
  std::vector<const Statistics*> times;
  std::vector<const Statistics*> host_times;
  std::map<std::string, std::vector<const Statistics*>> stages;
  std::vector<double> setups_s;
  for (const Result* round : rounds) {
    times.push_back(&round->timings->time_s);
    host_times.push_back(&round->timings->host_time_s);
    for (const auto& [name, stats] : round->timings->stages) stages[name].push_back(&stats);
    setups_s.push_back(round->timings->setup_s);
  }
  Timings timings = *rounds.back()->timings;
  timings.time_s = pool(times);
  timings.host_time_s = pool(host_times);
  for (auto& [name, stats] : timings.stages) stats = pool(stages.at(name));
  timings.setup_s = summarise(setups_s).median;
  return timings;
}

double missed_share(const std::vector<const Result*>& rounds) {
  double missed = 0;
  double runs = 0;
  for (const Result* round : rounds) {
    if (!round->deadline) continue;
    const auto count = static_cast<double>(round->timings->time_s.count);
    missed += count * round->deadline->missed_share;
    runs += count;
  }
  return missed / runs;
}

std::optional<Energy> pool_energy(const std::vector<const Result*>& rounds) {
  std::vector<const Energy*> parts;
  for (const Result* round : rounds) {
    if (round->energy) parts.push_back(&*round->energy);
  }
  return parts.empty() ? std::nullopt : std::optional(mean_energy(parts));
}

// Empty unless every round has the figure.
std::optional<Statistics> pool_usage(const std::vector<const Result*>& rounds,
                                     std::optional<Statistics> Usage::*figure) {
  std::vector<const Statistics*> parts;
  for (const Result* round : rounds) {
    if (!round->usage || !(*round->usage.*figure)) return std::nullopt;
    parts.push_back(&*(*round->usage.*figure));
  }
  return pool(parts);
}

std::optional<GpuState> pool_gpu_states(const std::vector<const Result*>& rounds) {
  std::vector<GpuState> states;
  std::vector<bool> throttled;
  for (const Result* round : rounds) {
    const std::size_t first = throttled.size();
    throttled.resize(first + round->timings->time_s.samples.size());
    if (!round->gpu) continue;
    states.push_back(*round->gpu);
    for (const std::int64_t place : round->gpu->throttled_samples) {
      if (first + place < throttled.size()) throttled[first + place] = true;
    }
  }
  if (states.empty()) return std::nullopt;
  GpuState overall = overall_state(states);
  overall.throttled_samples = stored_places(throttled);
  return overall;
}

}  // namespace

Result combine_rounds(const std::vector<const Result*>& rounds) {
  for (const Status status : {Status::failed, Status::skipped}) {
    for (const Result* round : rounds) {
      if (round->status == status) return *round;
    }
  }
  Result whole = *rounds.back();
  if (rounds.size() == 1) return whole;
  whole.timings = pool_timings(rounds);
  whole.energy = pool_energy(rounds);
  if (whole.usage) {
    whole.usage = {pool_usage(rounds, &Usage::cpu_time_s),
                   pool_usage(rounds, &Usage::peak_memory_bytes)};
  }
  if (whole.runs_checked) {
    whole.runs_checked = 0;
    for (const Result* round : rounds) *whole.runs_checked += round->runs_checked.value_or(0);
  }
  whole.gpu = pool_gpu_states(rounds);
  for (const Result* round : rounds)
    whole.cpu_wait_share = std::max(whole.cpu_wait_share, round->cpu_wait_share);
  if (whole.bound) whole.bound->share = whole.rate(whole.bound->floor_s).value_or(0);
  if (whole.deadline) whole.deadline->missed_share = missed_share(rounds);
  whole.warnings.clear();
  std::set<std::string> codes;
  for (const Result* round : rounds) {
    for (const Warning& warning : round->warnings) {
      if (codes.insert(warning.code).second) whole.warnings.push_back(warning);
    }
  }
  return whole;
}

Result combine_rounds(const std::vector<Result>& rounds) {
  return combine_rounds(pointers_to(rounds));
}

// Each group's result takes the place of one that is no longer needed, so nothing is held twice.
std::vector<Result> combine_repeats(std::vector<Result> results, CaseKey key) {
  const std::vector<std::vector<const Result*>> groups = group_by(pointers_to(results), key);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::size_t first = groups[i].front() - results.data();
    if (groups[i].size() > 1) {
      results[i] = combine_rounds(groups[i]);
    } else if (first != i) {
      results[i] = std::move(results[first]);
    }
  }
  results.resize(groups.size());
  return results;
}

}  // namespace bench
