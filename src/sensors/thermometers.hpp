#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/heat.hpp"
#include "model/machine.hpp"

namespace bench::sensors {

struct Thermometer {
  std::string name;    ///< "coretemp/Package id 0", "cpu-thermal" or "cuda:0".
  std::string source;  ///< "hwmon2/temp1", "thermal_zone3" or "NVML".

  /// A sample without its time and phase; empty if this reading failed or makes no sense.
  std::function<std::optional<HeatSample>()> read;
};

/// The thermal zones and hardware monitors that can be read.
std::vector<Thermometer> sysfs_thermometers(const std::string& sysfs_root);

// These throw `UnavailableError`, with the ones that there are.

/// The one that best follows a device.
Thermometer thermometer_for(const DeviceInfo& device, const std::string& sysfs_root);

/// By its name or source, or the path of a file that holds millidegrees. Of several with one name,
/// it is that on the device's socket.
Thermometer thermometer_named(const std::string& name, const DeviceInfo& device,
                              const std::string& sysfs_root);

}  // namespace bench::sensors
