// Cells that the tables and the CSV of `list` and `devices` share.
#pragma once

#include <string>

#include "bench/workload.hpp"
#include "model/machine.hpp"

namespace bench::render {

/// "cpu cuda"
std::string device_kinds(const Description& workload);

/// "2 threads, AVX2" for a CPU. For a GPU, its multiprocessors and its driver.
std::string device_details(const DeviceInfo& device, const std::string& simd);

}  // namespace bench::render
