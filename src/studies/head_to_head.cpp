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

void require_two_devices(const std::vector<DeviceInfo>& devices) {
  if (devices.size() == 2) return;
  std::vector<std::string> ids;
  ids.reserve(devices.size());
  for (const DeviceInfo& device : devices) ids.push_back(device.id);
  throw InputError(
      fmt::format("--device must name two different devices, as in cpu,cuda:0, but "
                  "here it comes to {}",
                  join(ids, ", ")));
}

}  // namespace

HeadToHead::HeadToHead(runner::Session& session, const runner::Plan& first, Rules rules)
    : session_(session), devices_(first.devices), rules_(rules) {
  require_two_devices(devices_);
  if (rules_.by != Cost::energy) return;
  for (const DeviceInfo& device : devices_) {
    const Energy energy = sensors::unmeasured(sensors::energy_sensors({device}, first.sysfs_root));
    const std::string lack = energy.reasons(own_domain(device.kind));
    if (!lack.empty())
      throw UnavailableError(fmt::format("the energy of {} is unavailable: {}", device.id, lack));
  }
}

bool HeadToHead::measure(const runner::Plan& plan, const Wanted& wanted) {
  std::vector<Result> planned;
  planned.reserve(plan.jobs.size());
  for (const runner::Job& job : plan.jobs) planned.push_back(job.planned);
  const auto side = [&](std::size_t i) -> Side {
    return {&plan.jobs[i],
            indices_.try_emplace(full_name(planned[i].spec), indices_.size()).first->second};
  };
  std::vector<CasePair> open;
  for (const auto& [a, b] : analysis::pair_up(planned, devices_[0].id, devices_[1].id)) {
    if (!wanted || wanted(planned[a].spec, planned[b].spec)) open.push_back({side(a), side(b)});
  }
  const analysis::SuiteLabels labels(plan.specs());
  const runner::Recorder& recorder = session_.recorder();
  for (std::int64_t round = 0; !open.empty(); ++round) {
    session_.monitor().expect(2 * open.size() * (plan.jobs.front().method.rounds - round));
    for (CasePair& pair : open) {
      for (const auto& [job, index] : {pair.at(round % 2), pair.at(1 - round % 2)}) {
        // One case may be in several pairs.
        if (recorder.is_done(index, job->method) || recorder.rounds(index) > round) continue;
        if (!session_.measure(index, *job, labels.name(job->planned.spec))) return false;
        const std::optional<Energy>& energy = recorder.find(index)->energy;
        if (rules_.by == Cost::energy && energy && !energy->total)
          throw UnavailableError(fmt::format("the energy of {} is unavailable: {}",
                                             job->planned.spec.device.id, energy->reasons()));
      }
    }
    std::erase_if(open, [&](const CasePair& pair) { return is_settled(pair); });
  }
  return true;
}

bool HeadToHead::is_settled(const CasePair& pair) {
  const Result& a = *session_.recorder().find(pair[0].index);
  const Result& b = *session_.recorder().find(pair[1].index);
  const std::int64_t rounds = std::min(a.rounds(), b.rounds());
  if (rounds == 0 || rounds >= pair[0].job->method.rounds) return true;
  const ThresholdPoint point = analysis::compare_pair(a, b, rules_.by);
  const double speedup = point.speedup().value_or(1);
  return rules_.may_stop_early && rounds > 1 && point.winner != Winner::tie &&
         std::max(speedup, 1 / speedup) > kDecisiveSpeedup;
}

}  // namespace bench::studies
