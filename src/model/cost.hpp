#pragma once

#include <array>
#include <optional>
#include <string>

#include "model/result.hpp"
#include "text/units.hpp"

namespace bench {

/// What results are compared by.
enum class Cost { time, energy };

template <>
inline constexpr std::array kNames<Cost>{"time", "energy"};

/// "5.05 ms" or "2.41 J".
inline std::string format_cost(double value, Cost cost) {
  return cost == Cost::time ? format_duration(value) : format_energy(value);
}

/// What ends the name of a key that holds one.
inline const char* unit_suffix(Cost cost) { return cost == Cost::time ? "_s" : "_j"; }

inline std::string why_no_energy(const Result& result) {
  return result.energy ? result.energy->reasons() : "it was measured without --energy";
}

/// Joules a run, in the form that times have; empty if they are unknown.
inline std::optional<Statistics> energy_statistics(const Result& result) {
  if (!result.energy || !result.energy->total) return std::nullopt;
  const Consumption& total = *result.energy->total;
  Statistics stats = summarise(std::array{std::max(total.energy_j - total.uncertainty_j, 0.0),
                                          total.energy_j, total.energy_j + total.uncertainty_j});
  stats.rounds = result.energy->rounds_j;
  stats.ci95 = {stats.min, stats.max};
  if (stats.rounds.size() > 1) stats.ci95 = pool({&stats}).ci95;
  return stats;
}

}  // namespace bench
