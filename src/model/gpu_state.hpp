#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "json/fields.hpp"

namespace bench {

// The throttle reasons that code looks for. Results may have others.
inline constexpr const char* kPowerCapReason = "power-cap";
inline constexpr const char* kSlowdownReason = "hardware-slowdown";
inline constexpr const char* kThermalReason = "thermal";

/// A GPU's condition at one moment, or over a case. What its driver does not tell is empty.
struct GpuState {
  std::optional<double> sm_clock_hz{};
  std::optional<double> memory_clock_hz{};
  std::optional<double> temperature_c{};
  std::optional<double> power_w{};
  std::optional<std::set<std::string>> throttle_reasons{};

  /// Over a case: the places in its stored samples of those that were throttled.
  std::vector<std::int64_t> throttled_samples{};

  /// Over a case: how many processes of other programs were computing on it, or ready to.
  std::optional<std::int64_t> other_processes{};

  [[nodiscard]] bool is_throttled() const { return throttle_reasons && !throttle_reasons->empty(); }

  [[nodiscard]] bool is_power_capped() const {
    return throttle_reasons && throttle_reasons->contains(kPowerCapReason);
  }

  void list_fields(auto& field) {
    field("sm_clock_hz", sm_clock_hz);
    field("memory_clock_hz", memory_clock_hz);
    field("temperature_c", temperature_c, kSigned);
    field("throttle_reasons", throttle_reasons);
    field("throttled_samples", throttled_samples);
    field("other_processes", other_processes);
  }
};

/// The median clocks, the highest temperature, every reason, and the most other processes.
GpuState overall_state(const std::vector<GpuState>& states);

/// The places of the flags that are set, once they have been thinned as samples are.
std::vector<std::int64_t> stored_places(const std::vector<bool>& flags);

}  // namespace bench
