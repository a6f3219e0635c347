// Running a gauge as a case, and taking its readings.
#pragma once

#include <optional>
#include <string>

#include "runner/monitor.hpp"
#include "runner/runner.hpp"
#include "workloads/gauges/gauges.hpp"

namespace bench::studies {

runner::Job job_for(const workloads::Gauge& gauge, const std::string& sysfs_root);

/// Shows its progress under `name`. Empty if the user interrupts.
std::optional<runner::Outcome> run_named(runner::Runner& runner, const runner::Job& job,
                                         const std::string& name, runner::Monitor& monitor);

/// Adds the ceilings that a gauge's result shows, if it has times. It also keeps the first warning
/// of each kind that says that the device was busy, and reports it.
void add_readings(const workloads::Gauge& gauge, const Result& result, Ceilings& ceilings,
                  runner::Monitor& monitor);

}  // namespace bench::studies
