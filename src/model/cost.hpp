#pragma once

#include <array>
#include <optional>
#include <string>

#include "model/result.hpp"
#include "text/units.hpp"

namespace bench {

/// What results are compared by. `cpu` and `memory` are the figures of a `Usage`.
enum class Cost { time, energy, cpu, memory };

template <>
inline constexpr std::array kNames<Cost>{"time", "energy", "cpu", "memory"};

/// "5.05 ms", "2.41 J" or "87.0 MB".
inline std::string format_cost(double value, Cost cost) {
  if (cost == Cost::memory) return format_scaled(value, "B");
  return cost == Cost::energy ? format_energy(value) : format_duration(value);
}

/// What ends the name of a key that holds one.
inline const char* unit_suffix(Cost cost) {
  return std::array{"_s", "_j", "_s", "_bytes"}.at(static_cast<std::size_t>(cost));
}

/// What a sentence calls it.
inline const char* cost_noun(Cost cost) {
  return std::array{"time", "energy", "CPU time", "peak memory"}.at(static_cast<std::size_t>(cost));
}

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

/// What a run costs; empty if that is unknown.
inline std::optional<Statistics> cost_statistics(const Result& result, Cost cost) {
  if (!result.timings) return std::nullopt;
  if (cost == Cost::time) return result.timings->time_s;
  if (cost == Cost::energy) return energy_statistics(result);
  if (!result.usage) return std::nullopt;
  return cost == Cost::cpu ? result.usage->cpu_time_s : result.usage->peak_memory_bytes;
}

}  // namespace bench
