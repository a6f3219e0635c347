#pragma once

#include <map>
#include <optional>
#include <string>

#include "runner/session.hpp"

namespace bench::studies {

/// Runs the device's gauges in the session's worker, on `threads` if it is a CPU. A gauge that goes
/// wrong is reported, and leaves its ceilings unknown. Empty if the user interrupts.
std::optional<Ceilings> measure_ceilings(runner::Session& session, const DeviceInfo& device,
                                         std::optional<int> threads, const std::string& sysfs_root);

/// The ceilings that cases are held to: those of the device, on as many threads as the case uses.
/// Each set is measured once, and noted in the session's context.
class CeilingCache {
 public:
  CeilingCache(runner::Session& session, std::string sysfs_root)
      : session_(session), sysfs_root_(std::move(sysfs_root)) {}

  /// Does nothing if the job needs no ceilings, or if they are known already.
  void measure_for(const runner::Job& job);

  /// Null if the job needs none, or if the user interrupted their measurement.
  [[nodiscard]] const Ceilings* find(const runner::Job& job) const;

 private:
  runner::Session& session_;
  std::string sysfs_root_;
  std::map<std::pair<std::string, std::optional<int>>, Ceilings> by_device_and_threads_;
};

}  // namespace bench::studies
