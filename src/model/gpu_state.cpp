#include "model/gpu_state.hpp"

#include <algorithm>

#include "stats/statistics.hpp"

namespace bench {

GpuState overall_state(const std::vector<GpuState>& states) {
  const auto quantile_of = [&](std::optional<double> GpuState::*figure, double share) {
    std::vector<double> values;
    for (const GpuState& state : states) {
      if (state.*figure) values.push_back(*(state.*figure));
    }
    std::sort(values.begin(), values.end());
    if (values.empty()) return std::optional<double>();
    return std::optional(
        values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))]);
  };
  GpuState overall{quantile_of(&GpuState::sm_clock_hz, 0.5),
                   quantile_of(&GpuState::memory_clock_hz, 0.5),
                   quantile_of(&GpuState::temperature_c, 1)};
  for (const GpuState& state : states) {
    overall.other_processes = std::max(overall.other_processes, state.other_processes);
    if (!state.throttle_reasons) continue;
    if (!overall.throttle_reasons) overall.throttle_reasons.emplace();
    overall.throttle_reasons->insert(state.throttle_reasons->begin(),
                                     state.throttle_reasons->end());
  }
  return overall;
}

std::vector<std::int64_t> stored_places(const std::vector<bool>& flags) {
  const std::vector<bool> stored = thin(flags);
  std::vector<std::int64_t> places;
  for (std::int64_t i = 0; i < std::ssize(stored); ++i) {
    if (stored[i]) places.push_back(i);
  }
  return places;
}

}  // namespace bench
