// The cases that find a device's ceilings. No command names them, but they are timed and checked
// like any other.
#pragma once

#include <vector>

#include "bench/bench.hpp"
#include "model/result.hpp"

namespace bench::workloads {

struct Gauge {
  std::string title;
  std::shared_ptr<const Workload> workload;
  CaseSpec spec;
  StoppingRule stopping;
  std::vector<Ceiling> ceilings;  ///< Those that its result shows.
};

/// In the order in which to run them. `threads` is for a CPU.
std::vector<Gauge> gauges_for(const DeviceInfo& device, std::optional<int> threads);

/// One of a gauge's ceilings, from a result that has times.
double reading(const Result& result, Ceiling ceiling);

/// `workloads`, and those of the gauges.
Workloads with_gauges(Workloads workloads);

}  // namespace bench::workloads
