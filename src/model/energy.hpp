#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "json/fields.hpp"
#include "model/machine.hpp"

namespace bench {

enum class DomainKind { package, dram, gpu };

template <>
inline constexpr std::array kNames<DomainKind>{"package", "dram", "gpu"};

/// How a domain's energy is read.
enum class EnergyMethod { counter, integrated_power };

template <>
inline constexpr std::array kNames<EnergyMethod>{"counter", "integrated power"};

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

  /// Lists the figures of `used`, with the energy under `key`. Only a workload's run has an idle
  /// power.
  static void list_fields_of(auto& field, std::optional<Consumption>& used, const char* key,
                             bool with_idle) {
    field.flatten(used, key, [&](Consumption& known) {
      field(key, known.energy_j);
      field("uncertainty_j", known.uncertainty_j);
      field("mean_power_w", known.mean_power_w);
      if (!with_idle) return;
      field("idle_power_w", known.idle_power_w);
      field.computed("above_idle_j", [&] { return known.above_idle_j(); });
    });
  }
};

/// A part of the machine that has an energy counter, or should have.
struct EnergyDomain {
  std::string name;
  DomainKind kind = DomainKind::package;
  std::optional<EnergyMethod> method{};
  std::optional<Consumption> used{};
  std::string reason{};  ///< The cause and the cure, if that is unknown.

  /// The counter's energy over that of the power reading, if the latter was used in its place.
  std::optional<double> counter_ratio{};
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

  /// Says which counters gave way to their power readings. Empty if none did.
  [[nodiscard]] std::string overruled_counters() const;

  void list_fields(auto& field) {
    Consumption::list_fields_of(field, total, "per_run_j", true);
    field("window_s", window_s, kNullIfEmpty);
    field("rounds", rounds_j, kOmitIfEmpty);
    list_domains(field, "per_run_j", true);
  }

  void list_domains(auto& field, const char* energy_key, bool with_idle) {
    field.by_name("domains", domains, [&](EnergyDomain& domain) {
      Consumption::list_fields_of(field, domain.used, energy_key, with_idle);
      field("kind", domain.kind);
      field("method", domain.method);
      field("counter_ratio", domain.counter_ratio, kOmitIfEmpty);
      field("reason", domain.reason, kOmitIfEmpty);
    });
  }
};

/// What `bench energy` measured while a user's command ran.
struct CommandEnergy {
  std::vector<std::string> command;
  int exit_code = 0;
  Energy energy;

  void list_fields(auto& field) {
    field("command", command);
    field("exit_code", exit_code);
    Consumption::list_fields_of(field, energy.total, "total_j", false);
    field("elapsed_s", energy.window_s);
    energy.list_domains(field, "energy_j", false);
  }
};

/// The sum of the domains that are known. It is itself unknown if it would mislead: if it would
/// leave out one of several domains of a kind, or all those of the kind that is `needed`.
std::optional<Consumption> total_of(const std::vector<EnergyDomain>& domains,
                                    std::optional<DomainKind> needed);

/// The mean of several rounds. A domain that any of them lacks is unknown.
Energy mean_energy(const std::vector<const Energy*>& rounds);

}  // namespace bench
