// What there is to run, and to run it on, in every output format.
#pragma once

#include <string>
#include <vector>

#include "bench/workload.hpp"
#include "model/machine.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

std::string list_workloads(const std::vector<Description>& workloads, Format format);
std::string list_devices(const std::vector<DeviceInfo>& devices,
                         const std::vector<SensorInfo>& sensors, const std::string& simd,
                         Format format);

}  // namespace bench::render
