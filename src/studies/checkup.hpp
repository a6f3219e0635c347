#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/health.hpp"
#include "model/result_file.hpp"
#include "runner/monitor.hpp"
#include "runner/runner.hpp"
#include "sensors/vitals_sensor.hpp"
#include "studies/heat_load.hpp"
#include "workloads/gauges/gauges.hpp"

namespace bench::studies {

/// One device's part in `bench health`. It has a worker of its own, so that several devices can be
/// loaded at once, and a fault on one leaves the others running.
class Checkup {
 public:
  /// `monitor` must outlive it.
  Checkup(const DeviceInfo& device, std::string sysfs_root, runner::Monitor& monitor);

  void measure_ceilings();

  /// Times and checks the load, which the worker then holds ready. `threads` is for a CPU.
  void prepare_load(std::optional<int> threads);

  void start_load();
  [[nodiscard]] bool is_loaded() const { return load_.has_value(); }

  /// Takes what the load has reported, without waiting.
  void follow_load();

  void read_sensors() { seen_.log.note(sensor_()); }

  /// Ends the load at its next report, which shows that it has lasted until now.
  void finish_load();

  /// Adds its results, its ceilings and its health as they stand.
  void add_to(ResultFile& record) const;

 private:
  const Result* run(const runner::Job& job, const std::string& title);
  void note_failure(const Result& failed, const std::string& when);

  std::string sysfs_root_;
  runner::Monitor& monitor_;
  sensors::VitalsSensor sensor_;
  analysis::HealthEvidence seen_;
  std::vector<Result> results_;  // That of the load comes last.
  LibraryVersions libraries_;
  runner::Runner runner_;
  std::optional<WorkloadLoad> load_;
  std::optional<double> finish_from_s_;
  bool complete_ = false;
};

}  // namespace bench::studies
