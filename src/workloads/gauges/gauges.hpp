// The cases that find a device's ceilings, and the one that tries its health. No command names
// them, but they are timed and checked like any other.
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

/// The gauges that keep to so many bytes of memory.
struct WorkingSetGauges {
  std::int64_t bytes;
  std::optional<Gauge> reading;  ///< Empty if there are too few bytes to share out.
  Gauge latency;
};

/// For each power of two, from less than the smallest cache holds to more than the largest does.
std::vector<WorkingSetGauges> working_set_gauges(const DeviceInfo& device,
                                                 std::optional<int> threads);

/// The time of one load, from the result of a `latency` gauge that has times.
double latency_s(const Result& result);

/// A `BurnLoad` whose runs are short, so that a minute holds tens of thousands.
Gauge burn_gauge(const DeviceInfo& device, std::optional<int> threads);

/// `workloads`, and those of the gauges.
Workloads with_gauges(Workloads workloads);

}  // namespace bench::workloads
