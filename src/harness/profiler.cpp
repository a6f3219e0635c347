#include "harness/profiler.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "model/append.hpp"

namespace bench::harness {
namespace {

using platform::TracedCall;

Profile profile_of_runs(const StoppingRule& rule, const std::function<TracedRun()>& run) {
  constexpr std::int64_t kMostRuns = 20;
  constexpr double kLongestS = 0.5;
  const double deadline_s = platform::now_s() + kLongestS;
  std::vector<TracedRun> runs;
  do {
    runs.push_back(run());
  } while (!runs.front().empty() &&
           std::ssize(runs) < std::min(rule.reps.value_or(kMostRuns), kMostRuns) &&
           (rule.reps || platform::now_s() < deadline_s));
  return profile_of(std::move(runs));
}

TracedRun run_in_stages(Executor& executor) {
  TracedRun calls;
  double start_s = 0;
  for (const auto& [name, seconds] : executor.run({.stages = true, .ranges = true}, 1).stages) {
    calls.push_back({name, Activity::stage, std::nullopt, start_s, start_s + seconds});
    start_s += seconds;
  }
  return calls;
}

// Takes from each call the time for which an earlier one was still running, and returns the sum of
// what is left.
double remove_overlaps(TracedRun& calls) {
  std::ranges::stable_sort(calls, {}, &TracedCall::start_s);
  double busy_until_s = -HUGE_VAL;
  double busy_s = 0;
  for (TracedCall& call : calls) {
    call.start_s = std::min(std::max(call.start_s, busy_until_s), call.end_s);
    busy_until_s = std::max(busy_until_s, call.end_s);
    busy_s += call.end_s - call.start_s;
  }
  return busy_s;
}

// `entries` are those with the call's name.
void add_call(const TracedCall& call, std::vector<ProfileEntry>& entries) {
  auto entry = std::ranges::find(entries, call.launch, &ProfileEntry::launch);
  if (entry == entries.end()) entry = entries.insert(entry, {call.name, call.kind, call.launch});
  if (call.kind != Activity::stage) entry->calls = entry->calls.value_or(0) + 1;
  entry->time_s += call.end_s - call.start_s;
}

}  // namespace

Profile profile_of(std::vector<TracedRun> runs) {
  constexpr double kStalledRatio = 1.5;
  std::vector<double> busy_s(runs.size());
  std::ranges::transform(runs, busy_s.begin(), remove_overlaps);
  const double longest_s = kStalledRatio * summarise(busy_s).median;

  Profile profile;
  std::map<std::string, std::vector<ProfileEntry>> entries_by_name;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (busy_s[i] > longest_s) continue;
    ++profile.runs;
    for (const TracedCall& call : runs[i]) add_call(call, entries_by_name[call.name]);
  }
  for (auto& named : entries_by_name) append(std::move(named.second), profile.entries);
  for (ProfileEntry& entry : profile.entries) {
    if (entry.calls) *entry.calls /= static_cast<double>(profile.runs);
    entry.time_s /= static_cast<double>(profile.runs);
    profile.time_s += entry.time_s;
  }
  for (ProfileEntry& entry : profile.entries)
    entry.share = profile.time_s > 0 ? entry.time_s / profile.time_s : 0;
  std::ranges::stable_sort(profile.entries, std::greater(), &ProfileEntry::time_s);
  return profile;
}

Profile take_profile(Executor& executor, DeviceKind device, const StoppingRule& rule) {
  if (device == DeviceKind::cpu)
    return profile_of_runs(rule, [&] { return run_in_stages(executor); });

  Profile profile;
  platform::with_kernel_trace([&](const platform::TakeCalls& take_calls) {
    const auto traced_run = [&] {
      executor.cool_cache();
      take_calls();  // The eviction is no part of the run.
      executor.run_on(Timer::stream, 1, 1);
      return take_calls();
    };
    traced_run();  // CUPTI prepares each kernel the first time that it sees it.
    profile = profile_of_runs(rule, traced_run);
  });
  return profile;
}

}  // namespace bench::harness
