#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/machine.hpp"

namespace bench {

enum class DomainKind { package, dram, gpu };

template <>
inline constexpr std::array kNames<DomainKind>{"package", "dram", "gpu"};

/// Without this kind, the energy of a case on such a device would mean little.
inline DomainKind own_domain(DeviceKind device) {
  return device == DeviceKind::cpu ? DomainKind::package : DomainKind::gpu;
}

/// Of one run of a workload, or of a whole command.
struct Consumption {
  double energy_j = 0;
  double uncertainty_j = 0;  ///< From when the counter ticks. The sensor's own error comes on top.
  double mean_power_w = 0;
  std::optional<double> idle_power_w{};

  [[nodiscard]] std::optional<double> above_idle_j() const {
    if (!idle_power_w || mean_power_w <= 0) return std::nullopt;
    return energy_j * (1 - *idle_power_w / mean_power_w);
  }
};

/// A part of the machine that has an energy counter, or should have.
struct EnergyDomain {
  std::string name;
  DomainKind kind = DomainKind::package;
  std::string method{};  ///< "counter" or "integrated power".
  std::optional<Consumption> used{};
  std::string reason{};  ///< The cause and the cure, if that is unknown.
};

struct Energy {
  std::optional<Consumption> total;
  double window_s = 0;
  std::vector<EnergyDomain> domains;
  std::vector<double> rounds_j{};  ///< The total of each round, if there were several.

  /// The kind of each domain that was measured: "dram+package+package".
  [[nodiscard]] std::string scope() const;

  /// Each distinct reason for which a domain, or one of this kind, is unknown.
  [[nodiscard]] std::string reasons(std::optional<DomainKind> kind = std::nullopt) const;
};

/// The sum of the domains that are known. It is itself unknown if it would mislead: if it would
/// leave out one of several domains of a kind, or all those of the kind that is `needed`.
std::optional<Consumption> total_of(const std::vector<EnergyDomain>& domains,
                                    std::optional<DomainKind> needed);

/// The mean of several rounds. A domain that any of them lacks is unknown.
Energy mean_energy(const std::vector<const Energy*>& rounds);

}  // namespace bench
