#pragma once

#include <string>
#include <vector>

#include "model/machine.hpp"

namespace bench::sensors {

/// Every sensor of energy and temperature, and for each device that lacks one, why.
std::vector<SensorInfo> survey(const std::vector<DeviceInfo>& devices,
                               const std::string& sysfs_root);

}  // namespace bench::sensors
