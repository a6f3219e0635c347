#pragma once

#include <vector>

#include "bench/workload.hpp"
#include "model/result.hpp"
#include "runner/request.hpp"

namespace bench::runner {

/// Cases in the order in which they run, each as the result that it starts from: with its work and
/// memory need, and the status `skipped` if it is impossible.
struct Plan {
  std::vector<Result> cases;
  std::vector<DeviceInfo> devices;
  Method method;
};

/// Throws `InputError` for a bad request, including one in which no case is possible, and otherwise
/// `UnavailableError` for a missing device.
Plan make_plan(const Workload& workload, const Request& request);

}  // namespace bench::runner
