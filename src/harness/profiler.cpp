#include "harness/profiler.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace bench::harness {
namespace {

using platform::TracedCall;

Profile profile_of_runs(const StoppingRule& rule,
                        const std::function<std::vector<TracedCall>()>& run) {
  constexpr std::int64_t kMostRuns = 20;
  constexpr double kLongestS = 0.5;
  const double deadline_s = platform::now_s() + kLongestS;
  ProfileBuilder builder;
  for (std::int64_t i = 0; i < rule.reps.value_or(kMostRuns); ++i) {
    builder.add_run(run());
    if (!rule.reps && platform::now_s() > deadline_s) break;
  }
  return builder.finish();
}

std::vector<TracedCall> run_in_stages(Executor& executor) {
  std::vector<TracedCall> calls;
  double start_s = 0;
  for (const auto& [name, seconds] : executor.run({.stages = true, .ranges = true}, 1).stages) {
    calls.push_back({name, Activity::stage, std::nullopt, start_s, start_s + seconds});
    start_s += seconds;
  }
  return calls;
}

}  // namespace

ProfileEntry& ProfileBuilder::entry_for(const TracedCall& call) {
  std::vector<ProfileEntry>& shapes = entries_by_name_[call.name];
  const auto found = std::ranges::find(shapes, call.launch, &ProfileEntry::launch);
  if (found != shapes.end()) return *found;
  return shapes.emplace_back(ProfileEntry{call.name, call.kind, call.launch});
}

void ProfileBuilder::add_run(std::vector<TracedCall> calls) {
  ++runs_;
  std::ranges::stable_sort(calls, {}, &TracedCall::start_s);
  double busy_until_s = -HUGE_VAL;
  for (const TracedCall& call : calls) {
    ProfileEntry& entry = entry_for(call);
    if (call.kind != Activity::stage) entry.calls = entry.calls.value_or(0) + 1;
    entry.time_s += std::max(0.0, call.end_s - std::max(call.start_s, busy_until_s));
    busy_until_s = std::max(busy_until_s, call.end_s);
  }
}

Profile ProfileBuilder::finish() const {
  Profile profile{runs_};
  for (const auto& named : entries_by_name_) {
    for (ProfileEntry entry : named.second) {
      if (entry.calls) *entry.calls /= static_cast<double>(runs_);
      entry.time_s /= static_cast<double>(runs_);
      profile.time_s += entry.time_s;
      profile.entries.push_back(std::move(entry));
    }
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
