#pragma once

#include <string>
#include <vector>

#include "sensors/energy_sensor.hpp"

namespace bench::sensors {

/// Each distinct CPU package and its memory, which add up without counting anything twice. Where
/// there is none of either, one entry says why.
std::vector<EnergySensor> rapl_sensors(const std::string& sysfs_root);

}  // namespace bench::sensors
