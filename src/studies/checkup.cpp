#include "studies/checkup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "model/append.hpp"
#include "platform/device.hpp"
#include "process/interrupt.hpp"
#include "studies/gauge_runs.hpp"
#include "text/units.hpp"
#include "workloads/gauges/burn.hpp"

namespace bench::studies {
namespace {

using workloads::BurnLoad;

// The others depend more on the host's load than on the device, and would only confuse a fleet.
constexpr std::array kCeilingsOfHealth{Ceiling::read, Ceiling::copy, Ceiling::fp64,  Ceiling::fp32,
                                       Ceiling::tf32, Ceiling::bf16, Ceiling::upload};

// A load reports dozens of times a second.
constexpr double kLongestLastReportS = 10;

std::int64_t count_in(const Result& result, const char* metric) {
  const auto found = result.metrics.find(metric);
  const auto* count =
      found != result.metrics.end() ? std::get_if<std::int64_t>(&found->second) : nullptr;
  return count != nullptr ? *count : 0;
}

// Too little free memory, or a missing library, says nothing against a device.
bool blames_device(const runner::Outcome& outcome) {
  const Check* check = outcome.result.deciding_check();
  return (check != nullptr && !check->passed) || outcome.fault == runner::Fault::poisoned ||
         outcome.fault == runner::Fault::timed_out;
}

}  // namespace

Checkup::Checkup(const DeviceInfo& device, std::string sysfs_root, runner::Monitor& monitor)
    : sysfs_root_(std::move(sysfs_root)),
      monitor_(monitor),
      sensor_(sensors::vitals_sensor(device, sysfs_root_)),
      seen_{device} {
  read_sensors();
}

// Returns the result if it has times. Nothing runs on a device that has already gone wrong.
const Result* Checkup::run(const runner::Job& job, const std::string& title) {
  if (process::interrupted() || !seen_.fault.empty()) return nullptr;
  const std::string name = "the " + title + " of " + seen_.device.id;
  const std::optional<runner::Outcome> outcome = run_named(runner_, job, name, monitor_);
  if (!outcome) return nullptr;
  libraries_.insert(outcome->libraries.begin(), outcome->libraries.end());
  const Result& result = outcome->result;
  if (result.status == Status::failed && !blames_device(*outcome)) {
    monitor_.warn(name + " could not run: " + result.reason);
    if (job.method.sustain) seen_.obstacle = result.reason;
    return nullptr;
  }
  if (result.status == Status::skipped) return nullptr;
  if (result.status == Status::failed) note_failure(result, "as its " + title + " was timed");
  seen_.is_shared =
      seen_.is_shared || std::ranges::any_of(result.warnings, &Warning::is_about_load);
  results_.push_back(result);
  return result.timings ? &results_.back() : nullptr;
}

void Checkup::note_failure(const Result& failed, const std::string& when) {
  seen_.fault = when + ": " + failed.reason;
  seen_.wrong_words = count_in(failed, BurnLoad::kWrongWords);
  monitor_.warn(seen_.device.id + " failed " + seen_.fault);
}

void Checkup::measure_ceilings() {
  Ceilings ceilings;
  if (seen_.device.kind == DeviceKind::cpu) ceilings.threads = seen_.device.usable_threads;
  for (const workloads::Gauge& gauge : workloads::gauges_for(seen_.device, ceilings.threads)) {
    if (std::ranges::count(kCeilingsOfHealth, gauge.ceilings.front()) == 0) continue;
    const Result* result = run(job_for(gauge, sysfs_root_), gauge.title + " ceiling");
    if (result == nullptr) continue;
    add_readings(gauge, *result, ceilings, monitor_);
    if (gauge.ceilings.front() == Ceiling::fp32) seen_.fma_state = result->gpu;
  }
  seen_.device.ceilings = ceilings;
}

void Checkup::prepare_load(std::optional<int> threads) {
  DeviceInfo device = seen_.device;
  device.ceilings.reset();
  const workloads::Gauge gauge = workloads::burn_gauge(device, threads);
  runner::Job job = job_for(gauge, sysfs_root_);
  job.method.sustain = job.method.repeats_exactly = true;
  const Result* result = run(job, gauge.title);
  if (result == nullptr) return;
  seen_.tested_bytes = count_in(*result, BurnLoad::kTestedBytes);
  seen_.runs_per_lap = count_in(*result, BurnLoad::kRunsPerLap);
  load_.emplace(runner_.worker(), job);
}

void Checkup::start_load() {
  if (load_) load_->start();
}

void Checkup::follow_load() {
  if (!load_) return;
  load_->poll();
  for (const CounterTrace::Reading& runs : load_->take_runs().readings) {
    seen_.log.note(runs);
    complete_ = finish_from_s_ && runs.time_s >= *finish_from_s_;
  }
  if (!complete_ && finish_from_s_ && platform::now_s() > *finish_from_s_ + kLongestLastReportS)
    load_->give_up(fmt::format("the device has ended no run for over {:g} s", kLongestLastReportS));
  if (const std::optional<Result>& failure = load_->failure()) {
    const double loaded_s = LoadLog::joined(seen_.log.intervals()).length_s;
    note_failure(*failure, "after " + format_duration(loaded_s) + " of load");
    results_.back().fail(failure->reason);
    complete_ = false;
  } else if (!complete_) {
    return;
  }
  load_->stop();
  load_.reset();
}

void Checkup::finish_load() { finish_from_s_ = platform::now_s(); }

void Checkup::add_to(ResultFile& record) const {
  append(results_, record.results);
  entry_for(record.context.devices, seen_.device) = seen_.device;
  record.context.libraries.insert(libraries_.begin(), libraries_.end());
  if (!record.health) record.health.emplace();
  record.health->devices.push_back({record.context.host.name, seen_.device.id, seen_.device.name,
                                    complete_, analysis::check_health(seen_),
                                    seen_.log.intervals()});
}

}  // namespace bench::studies
