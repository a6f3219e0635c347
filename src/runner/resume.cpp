#include "runner/resume.hpp"

#include <fmt/core.h>

#include <map>

#include "model/identity.hpp"

namespace bench::runner {
namespace {

std::string part_name(const std::optional<SuitePart>& part) {
  if (!part || part->shard_count == 1) return "the whole suite";
  if (part->shards.size() != 1) return "merged shards";
  return fmt::format("shard {}/{}", part->shards.front(), part->shard_count);
}

bool will_do(const Result& result, const Method& method) {
  const std::optional<double>& deadline_s = method.stopping.deadline_s;
  const bool same_deadline =
      result.has_deadline() ? deadline_s == std::get<double>(result.metrics.at(kDeadlineMetric))
                            : !deadline_s;
  return result.timings && same_deadline && (!method.verify || !result.checks.empty()) &&
         (!method.energy_window_s || (result.energy && result.energy->total));
}

}  // namespace

std::size_t resume(io::ResultFile earlier, const Plan& plan, Recorder& recorder) {
  if (part_name(earlier.context.suite) != part_name(plan.suite)) {
    throw InputError(fmt::format("--resume: {} holds {}, but this run is {}", earlier.path,
                                 part_name(earlier.context.suite), part_name(plan.suite)));
  }
  const auto key = [](const CaseSpec& spec) { return case_key(spec) + "\n" + spec.device.id; };
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < plan.jobs.size(); ++i) places[key(plan.jobs[i].planned.spec)] = i;

  const RunContext& now = recorder.context();
  const bool moved =
      earlier.context.host.name != now.host.name || earlier.context.commit != now.commit;
  const auto origin = moved ? std::make_shared<RunContext>(earlier.context) : nullptr;
  std::size_t spare = plan.jobs.size();
  std::size_t done = 0;
  for (Result& result : earlier.results) {
    if (!result.origin) result.origin = origin;
    const auto place = places.extract(key(result.spec));
    if (!place) {
      recorder.add(spare++, std::move(result), {});
    } else if (const Method& method = plan.jobs[place.mapped()].method; will_do(result, method)) {
      recorder.add(place.mapped(), std::move(result), method);
      if (recorder.is_done(place.mapped(), method)) ++done;
    }
  }
  recorder.note_start(earlier.context.libraries);
  return done;
}

}  // namespace bench::runner
