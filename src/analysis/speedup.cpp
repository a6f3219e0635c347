#include "analysis/speedup.hpp"

#include <algorithm>
#include <map>

namespace bench::analysis {

std::vector<std::optional<double>> speedups(const std::vector<Result>& results,
                                            const std::vector<Parameter>& parameters) {
  std::map<std::vector<Value>, std::vector<std::size_t>> problems;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].timings)
      problems[problem_values(results[i].spec.params, parameters)].push_back(i);
  }

  std::vector<std::optional<double>> ratios(results.size());
  for (const auto& entry : problems) {
    const std::vector<std::size_t>& rows = entry.second;
    if (rows.size() < 2) continue;
    const bool one_device = std::all_of(rows.begin(), rows.end(), [&](std::size_t row) {
      return results[row].spec.device.id == results[rows.front()].spec.device.id;
    });
    const Timings& first = *results[rows.front()].timings;
    for (const std::size_t row : rows) {
      // Every case has the host's time, so that is what compares unlike ones.
      const Timings& own = *results[row].timings;
      const auto time =
          one_device && own.timer == first.timer ? &Timings::time_s : &Timings::host_time_s;
      if ((own.*time).median > 0) ratios[row] = (first.*time).median / (own.*time).median;
    }
  }
  return ratios;
}

}  // namespace bench::analysis
