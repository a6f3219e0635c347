#pragma once

#include <map>
#include <string>

#include "cli/heat_output.hpp"
#include "cli/progress.hpp"
#include "studies/heating.hpp"

namespace bench::cli {

Options heating_options();

/// Heats devices in turn with any kind of load, and fits each run.
class HeatStudy {
 public:
  /// Throws `InputError`.
  explicit HeatStudy(const Arguments& arguments);

  /// Finds each device's sensor, and returns those that have one. A device that was named must, and
  /// so must at least one; otherwise it throws `UnavailableError`.
  std::vector<DeviceInfo> equip(const std::vector<DeviceInfo>& devices);

  /// Adds a run to `output`, unless it was interrupted before it had any samples. Then it throws
  /// if there is no point in more: the sensor is lost, or the device was too hot to start.
  void heat(studies::Load& load, const HeatRun& which, ProgressDisplay& progress,
            HeatOutput& output) const;

  [[nodiscard]] std::int64_t repeats() const { return repeats_; }

 private:
  const Arguments& arguments_;
  studies::HeatingRules rules_;
  std::int64_t repeats_ = 1;
  std::map<std::string, sensors::Thermometer> thermometers_;
};

}  // namespace bench::cli
