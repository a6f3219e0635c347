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
    const auto median_s = [&](std::size_t row) {
      const Timings& timings = *results[row].timings;
      return (one_device ? timings.time_s : timings.host_time_s).median;
    };
    for (const std::size_t row : rows) {
      if (median_s(row) > 0) ratios[row] = median_s(rows.front()) / median_s(row);
    }
  }
  return ratios;
}

}  // namespace bench::analysis
