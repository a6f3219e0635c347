// Decides whether a device is well, from what was seen of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/health.hpp"
#include "model/load_log.hpp"
#include "model/machine.hpp"

namespace bench::analysis {

struct HealthEvidence {
  DeviceInfo device;  ///< With its ceilings, once those are measured.

  /// The state of a GPU as its float32 ceiling was measured.
  std::optional<GpuState> fma_state{};

  /// Another program was using the device, so that its speed says nothing about its health.
  bool is_shared = false;

  std::string fault{};     ///< The first wrong answer, crash or hang.
  std::string obstacle{};  ///< Why the load could not start, if that is no fault of the device's.

  /// What the load's memory test covers, in how many runs, and what it has found.
  std::int64_t tested_bytes = 0;
  std::int64_t runs_per_lap = 0;
  std::int64_t wrong_words = 0;

  LoadLog log{};
};

/// Every check that applies to that kind of device, always in the same order.
std::vector<HealthCheck> check_health(const HealthEvidence& seen);

}  // namespace bench::analysis
