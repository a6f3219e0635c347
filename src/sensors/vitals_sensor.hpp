#pragma once

#include <functional>
#include <string>

#include "model/machine.hpp"
#include "model/vitals.hpp"
#include "platform/cuda/nvml.hpp"

namespace bench::sensors {

using VitalsSensor = std::function<Vitals()>;

/// A GPU's vitals come from NVML, and a CPU's from sysfs.
VitalsSensor vitals_sensor(const DeviceInfo& device, const std::string& sysfs_root,
                           const platform::Nvml& nvml = {});

}  // namespace bench::sensors
