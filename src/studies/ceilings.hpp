#pragma once

#include <optional>
#include <string>

#include "runner/session.hpp"

namespace bench::cli {

/// Runs the device's gauges in the session's worker, on `threads` if it is a CPU. A gauge that goes
/// wrong is reported, and leaves its ceilings unknown. Empty if the user interrupts.
std::optional<Ceilings> measure_ceilings(Session& session, const DeviceInfo& device,
                                         std::optional<int> threads, const std::string& sysfs_root);

}  // namespace bench::cli
