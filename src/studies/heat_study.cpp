#include "studies/heat_study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/heat_fit.hpp"
#include "model/exit_code.hpp"
#include "platform/inventory.hpp"
#include "process/interrupt.hpp"
#include "text/strings.hpp"

namespace bench::studies {
namespace {

sensors::Thermometer chosen_thermometer(const DeviceInfo& device, const HeatSettings& settings) {
  const std::string& sysfs_root = settings.sysfs_root;
  const std::string& name = settings.sensor;
  if (name.empty()) return sensors::thermometer_for(device, sysfs_root);
  if (name != "cpu" && !name.starts_with("cuda"))
    return sensors::thermometer_named(name, device, sysfs_root);
  return sensors::thermometer_for(platform::Inventory(sysfs_root).select({name}).front(),
                                  sysfs_root);
}

// Whether the parameter's default is a list of different problems, such as cnn's models. Each of
// those heats the device in a run of its own.
bool lists_several_loads(const Parameter& parameter) {
  return !parameter.variant && split(parameter.default_value, ',').size() > 1;
}

// Empty if the workload has only one load.
std::string load_name(const Description& description, const CaseSpec& spec) {
  std::vector<std::string> parts;
  for (const Parameter& parameter : description.parameters) {
    if (lists_several_loads(parameter))
      parts.push_back(parameter.name + "=" + to_string(spec.params.at(parameter.name)));
  }
  return join(parts, " ");
}

}  // namespace

HeatStudy::HeatStudy(HeatSettings settings, runner::Monitor& monitor, ResultFile& record,
                     std::function<void()> save)
    : settings_(std::move(settings)), monitor_(monitor), record_(record), save_(std::move(save)) {
  if (!record_.heat) record_.heat.emplace();
}

std::vector<DeviceInfo> HeatStudy::find_sensors(const std::vector<DeviceInfo>& devices) {
  std::vector<DeviceInfo> with_sensors;
  std::vector<std::string> lacks;
  for (const DeviceInfo& device : devices) {
    try {
      thermometers_[device.id] = chosen_thermometer(device, settings_);
      with_sensors.push_back(device);
    } catch (const UnavailableError& error) {
      if (settings_.devices_were_named || !settings_.sensor.empty()) throw;
      lacks.emplace_back(error.what());
    }
  }
  if (with_sensors.empty()) throw UnavailableError(join(lacks, "; and "));
  for (const std::string& lack : lacks) monitor_.warn(lack);
  return with_sensors;
}

runner::Plan HeatStudy::plan(const Workload& workload, runner::Request request) {
  const Description description = workload.describe();
  for (const Parameter& parameter : description.parameters) {
    if (lists_several_loads(parameter))
      request.params.try_emplace(parameter.name, parameter.default_value);
  }
  request.first_defaults = true;
  request.method.sustain = true;
  request.method.stopping.max_time_s = 1;  // The time is only a by-product of the check.
  runner::Plan plan = runner::make_plan(workload, request);
  std::set<std::string> loads;
  for (const CaseSpec* spec : plan.specs()) loads.insert(load_name(description, *spec));
  if (plan.jobs.size() > plan.devices.size() * loads.size()) {
    throw InputError(fmt::format(
        "thermal takes one case for each device, but this is a sweep of {}", plan.jobs.size()));
  }
  plan.devices = find_sensors(plan.devices);
  std::erase_if(plan.jobs, [&](const runner::Job& job) {
    return std::ranges::count(plan.devices, job.planned.spec.device.id, &DeviceInfo::id) == 0;
  });
  plan.require_a_possible_case();
  return plan;
}

void HeatStudy::heat_with_workload(const Description& workload, const runner::Plan& plan,
                                   runner::Session& session) {
  monitor_.expect(plan.jobs.size() * settings_.repeats);
  for (const runner::Job& job : plan.jobs) {
    HeatRun which{.device = job.planned.spec.device.id,
                  .case_name = load_name(workload, job.planned.spec)};
    const std::string name = which.subject();
    for (; which.repeat <= settings_.repeats; ++which.repeat) {
      session.runner().replace_worker();
      const std::size_t index = record_.results.size();
      if (!session.measure(index, job, name)) return;
      const Result& result = record_.results.emplace_back(*session.recorder().find(index));
      record_.context = session.recorder().context();
      if (result.status == Status::skipped) monitor_.warn(name + " was skipped: " + result.reason);
      if (!result.timings) break;
      WorkloadLoad load(session.runner().worker(), job);
      heat(load, which);
      if (!load.failure()) continue;
      record_.results.back().fail(load.failure()->reason);
      session.report_failure(name + ": " + load.failure()->reason);
      break;
    }
  }
}

int HeatStudy::heat_with_command(const std::vector<DeviceInfo>& devices, process::Launch launch) {
  monitor_.expect(devices.size() * settings_.repeats);
  for (const DeviceInfo& device : devices) {
    launch.cpus = device.cpus;
    for (std::int64_t repeat = 1; repeat <= settings_.repeats; ++repeat) {
      CommandLoad load(launch);
      monitor_.begin_case(device.id, 0);
      heat(load, {device.id, repeat});
      if (process::interrupted()) return kInterrupted;
      if (const int code = record_.heat->back().exit_code.value_or(0); code != 0) return code;
    }
  }
  return 0;
}

// Records a run, unless it was interrupted before its first sample. Then it throws if further runs
// would be pointless, because the sensor is lost or the device was too hot to start.
void HeatStudy::heat(Load& load, const HeatRun& which) {
  HeatingRules rules = settings_.rules;
  rules.go_on = [&](const char* phase, double left_s) {
    const runner::Progress news{phase, left_s};
    monitor_.update(&news);
    return !process::interrupted();
  };
  const auto record = [&](HeatRun run) -> HeatRun& {
    run.device = which.device;
    run.case_name = which.case_name;
    run.repeat = which.repeat;
    return record_.heat->emplace_back(std::move(run));
  };
  rules.save = [&](const HeatRun& so_far) {
    record(so_far).fit.reason = "the run had not ended; bench thermal --fit fits its samples";
    try {
      save_();
    } catch (const InputError&) {
      // The load must go on being watched. If the fault lasts, the next full save reports it.
    }
    record_.heat->pop_back();
  };
  HeatRun run = record_heating(load, thermometers_.at(which.device), rules);
  if (run.samples.empty() && process::interrupted()) return;
  analysis::fit_run(record(std::move(run)));
  save_();
  const HeatRun& made = record_.heat->back();
  if (made.ended_by == LoadEnd::no_sensor)
    throw UnavailableError(made.sensor + " stopped answering, so --abort-at ended the load");
  if (made.ended_by == LoadEnd::too_hot && made.load_s == 0)
    throw InputError(fmt::format("--abort-at: {} is already at {:g} °C, so it was not loaded",
                                 made.device, made.samples.front().temperature_c));
}

}  // namespace bench::studies
