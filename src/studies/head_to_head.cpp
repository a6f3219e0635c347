#include "studies/head_to_head.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/case_labels.hpp"
#include "analysis/threshold.hpp"
#include "cli/console.hpp"
#include "model/identity.hpp"
#include "runner/run_context.hpp"
#include "sensors/energy_meter.hpp"
#include "text/strings.hpp"
#include "text/suggest.hpp"

namespace bench::cli {
namespace {

// Six rounds are the fewest whose range holds their true median 95% of the time.
const std::map<std::string, std::string> kHeadToHeadDefaults{{"device", "cpu,cuda:0"},
                                                             {"clock", "host"},
                                                             {"rounds", "6"},
                                                             {"max_time", "100ms"},
                                                             {"target_error", "5%"}};
constexpr double kWinByFar = 2;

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

Options head_to_head_options(const Description& workload) {
  Options options = case_options(workload) +
                    only(method_options(), {"rounds", "warmup", "reps", "target_error", "max_time",
                                            "energy_window", "no_verify", "sysfs_root"});
  reword(options, "device", "Two devices, A,B [cpu,cuda:0]");
  reword(options, "clock", "Only the host's clock compares devices fairly [host]");
  reword(options, "rounds", "Turns for each device [6, or fewer if one is twice as fast]");
  reword(options, "target_error", "How well the median must be known [5%]");
  reword(options, "max_time", "Time allowed for each turn, in us, ms or s [100ms]");
  reword(options, "energy_window", "How long to measure energy for [2s]");
  return options +
         Options{by_option("Measuring"), out_option("Also write the measurements as JSON")};
}

runner::Request read_head_to_head(const Description& workload, const Arguments& arguments) {
  Arguments filled = arguments;
  // A window of energy takes seconds, and is already a mean of many runs.
  if (read_by(arguments) == Cost::energy)
    filled.options.insert({{"energy", "true"}, {"rounds", "1"}});
  filled.options.insert(kHeadToHeadDefaults.begin(), kHeadToHeadDefaults.end());
  runner::Request request = read_request(workload, filled);
  if (request.clock != Clock::host)
    throw InputError("--clock: devices are compared by what a caller waits, which is 'host'");
  return request;
}

const Parameter& numeric_parameter(const Description& workload, const std::string& name) {
  std::vector<std::string> names;
  for (const Parameter& parameter : workload.parameters) {
    if (parameter.kind != Parameter::Kind::integer && parameter.kind != Parameter::Kind::real)
      continue;
    if (flag_name(parameter.name) == flag_name(name)) return parameter;
    names.push_back(parameter.name);
  }
  throw InputError(fmt::format("{} has no numeric parameter '{}'; {}", workload.name, name,
                               suggest(name, names)));
}

void report_transfers(const std::vector<Result>& results) {
  std::set<Transfer> kinds;
  for (const Result& result : results) {
    if (result.spec.device.kind != DeviceKind::cpu)
      kinds.insert(result.spec.settings.transfer.value_or(Transfer::none));
  }
  if (kinds.empty()) return report_note("transfers were not counted: neither device is a GPU");
  if (kinds.size() > 1) return report_note("transfers were counted in each row as it says");
  if (kinds.contains(Transfer::none))
    return report_note("transfers were not counted: data stays on the GPU; see --transfer");
  report_note("transfers were counted: each call copies to and from " + name_of(*kinds.begin()) +
              " memory");
}

HeadToHead::HeadToHead(const Arguments& arguments, const runner::Plan& first,
                       std::optional<OutputFile> file)
    : devices_(first.devices),
      may_stop_early_(!arguments.has("rounds")),
      by_(read_by(arguments)),
      session_({describe_run(arguments, first), std::move(file)}) {
  require_two_devices(devices_);
  if (by_ != Cost::energy) return;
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
            places_.try_emplace(full_name(planned[i].spec), places_.size()).first->second};
  };
  std::vector<Match> open;
  for (const auto& [a, b] : analysis::pair_up(planned, devices_[0].id, devices_[1].id)) {
    if (!wanted || wanted(planned[a].spec, planned[b].spec)) open.push_back({side(a), side(b)});
  }
  const analysis::SuiteLabels labels(plan.specs());
  const runner::Recorder& recorder = session_.recorder();
  for (std::int64_t round = 0; !open.empty(); ++round) {
    session_.progress().expect(2 * open.size() * (plan.jobs.front().method.rounds - round));
    for (Match& match : open) {
      for (const auto& [job, place] : {match.at(round % 2), match.at(1 - round % 2)}) {
        // One case may be in several matches.
        if (recorder.is_done(place, job->method) || recorder.rounds(place) > round) continue;
        if (!session_.measure(place, *job, labels.name(job->planned.spec))) return false;
        const std::optional<Energy>& energy = recorder.find(place)->energy;
        if (by_ == Cost::energy && energy && !energy->total)
          throw UnavailableError(fmt::format("the energy of {} is unavailable: {}",
                                             job->planned.spec.device.id, energy->reasons()));
      }
    }
    std::erase_if(open, [&](const Match& match) { return is_settled(match); });
  }
  return true;
}

bool HeadToHead::is_settled(const Match& match) {
  const Result& a = *session_.recorder().find(match[0].place);
  const Result& b = *session_.recorder().find(match[1].place);
  const std::int64_t rounds = std::min(a.rounds(), b.rounds());
  if (rounds == 0 || rounds >= match[0].job->method.rounds) return true;
  const ThresholdPoint point = analysis::compare_pair(a, b, by_);
  const double speedup = point.speedup().value_or(1);
  return may_stop_early_ && rounds > 1 && point.winner != Winner::tie &&
         std::max(speedup, 1 / speedup) > kWinByFar;
}

}  // namespace bench::cli
