#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "model/energy.hpp"

namespace bench::sensors {

/// From here on, what a sensor has counted cannot be known.
class CountLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// On recent GPUs, a reading of power is a mean over this long.
inline constexpr double kPowerLagS = 1;

struct EnergySensor {
  EnergyDomain domain;  ///< With a reason exactly if there is nothing to read.

  /// Joules since any fixed moment, given the time; empty if this one reading failed. Must be
  /// called often enough to see a counter wrap. Throws `CountLost`.
  std::function<std::optional<double>(double now_s)> read_j{};

  /// How far a reading may be behind. Empty for a counter that ticks so seldom that its ticks must
  /// be waited for.
  std::optional<double> lag_s{};

  /// For a counter that may be wrong: the same from a reading of power, summed over time.
  std::function<std::optional<double>(double now_s)> integrate_power_j{};
};

}  // namespace bench::sensors
