// What commands print, where the model has no one type for it.
#pragma once

#include <string>
#include <vector>

#include "bench/bench.hpp"
#include "model/comparison.hpp"
#include "model/fleet.hpp"
#include "model/history.hpp"
#include "model/pick.hpp"
#include "model/result_file.hpp"
#include "model/threshold.hpp"

namespace bench::render {

struct ResultList {
  const ResultFile& file;
  const Workloads& workloads;  ///< Results of these also get speed-ups and summaries.
};

struct HeatList {
  const ResultFile& file;  ///< It must have heating runs.
  std::string load;        ///< What made the heat, or which log it was read from.
};

struct HealthRecord {
  const ResultFile& file;  ///< It must have the devices' health.
};

struct WorkloadList {
  std::vector<Description> workloads;
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<SensorInfo> sensors;
  std::string simd;  ///< The instruction set that the CPU kernels use.
};

}  // namespace bench::render
