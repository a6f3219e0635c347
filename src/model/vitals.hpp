// What a device's sensors say about its health at one moment.
#pragma once

#include <cstdint>
#include <optional>

#include "model/gpu_state.hpp"

namespace bench {

/// The errors that ECC has seen since the counters were last reset.
struct MemoryErrors {
  std::int64_t corrected = 0;
  std::int64_t uncorrected = 0;
};

/// How a GPU stands with replacing worn rows of its memory by spare ones.
enum class Remapping { none, pending, failed };

struct PcieLink {
  int generation = 0;
  int lanes = 0;
};

/// What cannot be read is empty.
struct Vitals {
  GpuState state{};  ///< Of a CPU, this has at most the temperature and the throttle reasons.
  std::optional<MemoryErrors> memory_errors{};
  std::optional<Remapping> remapping{};
  std::optional<PcieLink> link{};
  std::optional<PcieLink> allowed_link{};  ///< The best that both the card and its slot can do.
};

}  // namespace bench
