#pragma once

#include "bench/bench.hpp"

namespace bench::runner {

/// A copy of the program that is started with this argument and this descriptor is a worker.
inline constexpr const char* kWorkerArgument = "--internal-worker";
inline constexpr int kWorkerSocket = 3;

/// Measures the cases that the runner sends, until it sends no more. Returns the exit code.
/// Those in `unoptimised` were compiled without optimisation, and get a warning.
int serve(const Workloads& workloads, const Workloads& unoptimised);

}  // namespace bench::runner
