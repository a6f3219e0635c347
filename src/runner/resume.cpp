#include "runner/resume.hpp"

#include <fmt/core.h>

#include <map>

#include "model/identity.hpp"

namespace bench::runner {
namespace {

bool is_reusable(const Result& result, const Method& method) {
  const std::optional<double>& deadline_s = method.stopping.deadline_s;
  const bool same_deadline = result.deadline ? deadline_s == result.deadline->limit_s : !deadline_s;
  // Rounds from another machine or build cannot be pooled with new ones.
  if (result.origin && result.rounds() < method.rounds) return false;
  return result.timings && same_deadline && (!method.verify || !result.checks.empty()) &&
         (!method.ceilings || result.bound) &&
         (!method.energy_window_s || (result.energy && result.energy->total));
}

bool has_same_files(const CaseSpec& a, const CaseSpec& b) {
  const auto code = [](const std::optional<Source>& source) {
    return source ? source->sha256 + source->cflags : "";
  };
  return code(a.impl.source) == code(b.impl.source) &&
         code(a.workload_source) == code(b.workload_source) && a.data_digests == b.data_digests;
}

// Only a user's own program records one, since its commit is then not the library's.
std::string library_build(const RunContext& context) {
  const auto found = context.libraries.find("bench");
  return found != context.libraries.end() ? found->second : "";
}

// A label usually names a commit, so another label means other code.
bool is_relabelled(const RunContext& earlier, const RunContext& now) {
  return !earlier.label.empty() && !now.label.empty() && earlier.label != now.label;
}

}  // namespace

std::size_t resume(ResultFile earlier, const Plan& plan, Recorder& recorder) {
  if (!is_same_part(earlier.context.suite, plan.suite)) {
    throw InputError(fmt::format("--resume: {} holds {}, but this run is {}", earlier.path,
                                 part_name(earlier.context.suite), part_name(plan.suite)));
  }
  const bool same_cases =
      earlier.context.suite && earlier.context.suite->fingerprint == plan.suite->fingerprint;
  if (plan.suite->shard_count > 1 && !same_cases) {
    throw InputError(fmt::format(
        "--resume: {} is a shard of other cases, which were dealt out differently", earlier.path));
  }
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < plan.jobs.size(); ++i)
    places[key_with_id(plan.jobs[i].planned.spec)] = i;

  const RunContext& now = recorder.context();
  const bool moved =
      earlier.context.host.name != now.host.name || earlier.context.commit != now.commit ||
      library_build(earlier.context) != library_build(now) || is_relabelled(earlier.context, now);
  if (!moved && now.label.empty()) recorder.note_label(earlier.context.label);
  const auto origin = moved ? std::make_shared<RunContext>(earlier.context) : nullptr;
  std::size_t next_extra_place = plan.jobs.size();
  std::size_t done = 0;
  for (Result& result : earlier.results) {
    if (!result.origin) result.origin = origin;
    const auto place = places.extract(key_with_id(result.spec));
    if (!place) {
      recorder.hold(next_extra_place++, std::move(result));
      continue;
    }
    const auto& [planned, method] = plan.jobs[place.mapped()];
    if (!is_reusable(result, method) || !has_same_files(result.spec, planned.spec)) {
      recorder.hold(place.mapped(), std::move(result));
      continue;
    }
    recorder.add(place.mapped(), std::move(result), method);
    if (recorder.is_done(place.mapped(), method)) ++done;
  }
  // This run cannot finish cases that it does not ask for.
  if (!earlier.complete && next_extra_place > plan.jobs.size()) recorder.never_complete();
  for (const DeviceInfo& device : earlier.context.devices) {
    if (!moved && device.ceilings) recorder.note_ceilings(device, *device.ceilings);
  }
  recorder.note_start(earlier.context.libraries);
  return done;
}

}  // namespace bench::runner
