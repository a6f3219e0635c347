#pragma once

#include <string>
#include <vector>

#include "bench/workload.hpp"
#include "runner/job.hpp"
#include "runner/request.hpp"

namespace bench::runner {

/// Cases in the order in which they run.
struct Plan {
  std::vector<Job> jobs;
  std::vector<DeviceInfo> devices;
  std::string sysfs_root = kDefaultSysfsRoot;
  std::optional<SuitePart> suite{};

  [[nodiscard]] std::vector<const CaseSpec*> specs() const;

  /// Throws `InputError` with the first reason, if no case is possible.
  void require_a_possible_case() const;

  /// Throws `UnavailableError` if energy is asked for, and no sensor of it can be read.
  void require_energy_sensor() const;
};

/// Throws `InputError` for a bad request, including one in which no case is possible, and otherwise
/// `UnavailableError` for a missing device.
Plan make_plan(const Workload& workload, const Request& request);

/// The same for one of several requests, all of whose cases may be impossible.
Plan make_partial_plan(const Workload& workload, const Request& request);

}  // namespace bench::runner
