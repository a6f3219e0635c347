#include "studies/head_to_head.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/case_labels.hpp"
#include "analysis/threshold.hpp"
#include "model/identity.hpp"
#include "sensors/energy_meter.hpp"
#include "text/strings.hpp"

namespace bench::studies {
namespace {

constexpr double kDecisiveSpeedup = 2;

}  // namespace

HeadToHead::HeadToHead(runner::Session& session, const runner::Plan& first, Rules rules)
    : session_(session), rules_(rules) {
  if (rules_.by != Cost::energy) return;
  for (const DeviceInfo& device : first.devices) {
    const Energy energy = sensors::unmeasured(sensors::energy_sensors({device}, first.sysfs_root));
    const std::string lack = energy.reasons(own_domain(device.kind));
    if (!lack.empty())
      throw UnavailableError(fmt::format("the energy of {} is unavailable: {}", device.id, lack));
  }
}

bool HeadToHead::measure_pairs(const runner::Plan& plan, const Rivals& rivals,
                               const Wanted& wanted) {
  std::vector<Result> planned;
  planned.reserve(plan.jobs.size());
  for (const runner::Job& job : plan.jobs) planned.push_back(job.planned);
  std::vector<Contest> contests;
  for (const auto& [a, b] : analysis::pair_up(planned, rivals)) {
    if (!wanted || wanted(planned[a].spec, planned[b].spec))
      contests.push_back({side_for(plan.jobs[a]), side_for(plan.jobs[b])});
  }
  return hold(std::move(contests), plan);
}

bool HeadToHead::measure_all(const runner::Plan& plan) {
  Contest contest;
  for (const runner::Job& job : plan.jobs) contest.push_back(side_for(job));
  return hold({contest}, plan);
}

HeadToHead::Side HeadToHead::side_for(const runner::Job& job) {
  return {&job, indices_.try_emplace(full_name(job.planned.spec), indices_.size()).first->second};
}

bool HeadToHead::hold(std::vector<Contest> open, const runner::Plan& plan) {
  const analysis::SuiteLabels labels(plan.specs());
  for (std::int64_t round = 0; !open.empty(); ++round) {
    std::size_t sides = 0;
    for (const Contest& contest : open) sides += contest.size();
    session_.monitor().expect(sides * (plan.jobs.front().method.rounds - round));
    for (Contest& contest : open) {
      for (const Side& side : contest) {
        if (!take_turn(side, round, labels.name(side.job->planned.spec))) return false;
      }
      std::rotate(contest.begin(), contest.begin() + 1, contest.end());
    }
    for (Contest& contest : open) drop_settled(contest);
    std::erase_if(open, [](const Contest& contest) { return contest.size() < 2; });
  }
  return true;
}

bool HeadToHead::take_turn(const Side& side, std::int64_t round, const std::string& label) {
  const auto& [job, index] = side;
  const runner::Recorder& recorder = session_.recorder();
  // One case may be in several contests.
  if (recorder.is_done(index, job->method) || recorder.rounds(index) > round) return true;
  if (!session_.measure(index, *job, label)) return false;
  const std::optional<Energy>& energy = recorder.find(index)->energy;
  if (rules_.by != Cost::energy || !energy || energy->total) return true;
  throw UnavailableError(fmt::format("the energy of {} is unavailable: {}",
                                     job->planned.spec.device.id, energy->reasons()));
}

// Drops the sides that cannot run or are far behind, and all of them once each has had its rounds.
void HeadToHead::drop_settled(Contest& contest) const {
  const auto result_of = [&](const Side& side) -> const Result& {
    return *session_.recorder().find(side.index);
  };
  const auto is_done = [&](const Side& side) {
    return !result_of(side).timings || result_of(side).rounds() >= side.job->method.rounds;
  };
  const Contest all = contest;
  if (std::ranges::all_of(all, is_done)) return contest.clear();
  std::erase_if(contest, [&](const Side& side) {
    const Result& own = result_of(side);
    const auto beats_it_by_far = [&](const Side& other) {
      const ThresholdPoint point = analysis::compare_pair(own, result_of(other), rules_.by);
      return point.winner == Winner::b && point.speedup() > kDecisiveSpeedup &&
             std::min(own.rounds(), result_of(other).rounds()) > 1;
    };
    return !own.timings || (rules_.may_stop_early && std::ranges::any_of(all, beats_it_by_far));
  });
}

Rivals two_rivals(const runner::Plan& plan, std::optional<Between> between) {
  const Between field = between.value_or(analysis::what_varies(plan.specs()));
  const std::vector<Rival> all = analysis::rivals_among(plan.specs(), field);
  if (all.size() == 2) return {all[0], all[1], field};
  std::vector<std::string> ids(all.size());
  std::ranges::transform(all, ids.begin(), &Rival::id);
  throw InputError(fmt::format(
      "--{} must name two different {}, but here it comes to {}{}", name_of(field),
      plural_noun(field), ids.empty() ? "none" : join(ids, ", "),
      !between && all.size() < 2 ? "; on one device, give two values of --impl or --threads" : ""));
}

}  // namespace bench::studies
