#pragma once

#include <functional>
#include <map>
#include <string>

#include "model/result_file.hpp"
#include "runner/plan.hpp"
#include "runner/session.hpp"
#include "studies/heating.hpp"

namespace bench::studies {

struct HeatSettings {
  HeatingRules rules;
  std::int64_t repeats = 1;
  std::string sensor;  ///< Empty for each device's own.
  std::string sysfs_root;
  bool devices_were_named = false;
};

/// Heats devices in turn, with a workload or a user's command, and fits a curve to each run.
class HeatStudy {
 public:
  /// It adds its runs to `record`, and calls `save` during and after each.
  HeatStudy(HeatSettings settings, runner::Monitor& monitor, ResultFile& record,
            std::function<void()> save);

  /// Finds each device's sensor, and returns the devices that have one. Throws `UnavailableError`
  /// if none has, or if one that the user named has not.
  std::vector<DeviceInfo> find_sensors(const std::vector<DeviceInfo>& devices);

  /// One case for each load on each device that has a sensor. Throws `InputError` for a sweep.
  runner::Plan plan(const Workload& workload, runner::Request request);

  /// Before each run, a fresh worker times and checks the case. Those results are recorded too.
  void heat_with_workload(const Description& workload, const runner::Plan& plan,
                          runner::Session& session);

  /// Returns the command's exit code. If that is not 0, no further runs are made.
  int heat_with_command(const std::vector<DeviceInfo>& devices, process::Launch launch);

 private:
  void heat(Load& load, const HeatRun& which);

  HeatSettings settings_;
  runner::Monitor& monitor_;
  ResultFile& record_;
  std::function<void()> save_;
  std::map<std::string, sensors::Thermometer> thermometers_;  // By device.
};

}  // namespace bench::studies
