#pragma once

#include "bench/bench.hpp"
#include "external/python.hpp"

namespace bench::runner {

/// A copy of the program that is started with this argument is a worker.
inline constexpr const char* kWorkerArgument = "--internal-worker";

/// Measures the cases that the runner sends, until it sends no more. Returns the exit code.
/// Those in `unoptimised` were compiled without optimisation, and get a warning. `python` is
/// given if this process is a Python that has loaded the program.
int serve(const Workloads& workloads, const Workloads& unoptimised,
          const external::PythonCallbacks* python = nullptr);

}  // namespace bench::runner
