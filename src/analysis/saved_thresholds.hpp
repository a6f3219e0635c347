// Thresholds from results that were measured earlier.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/bench.hpp"
#include "model/result_file.hpp"
#include "model/threshold.hpp"

namespace bench::analysis {

struct ThresholdQuery {
  std::optional<Between> between;   ///< Empty to take it from the file.
  std::vector<std::string> rivals;  ///< A and B. Empty to take them from the file.
  std::string over;                 ///< The axis. Empty to take it from the file.
  Cost by = Cost::time;
};

struct SavedThresholds {
  Thresholds thresholds;
  std::vector<Result> results;  ///< Those of the two rivals.
  std::size_t unpaired = 0;     ///< How many of them the other rival has no result for.
};

/// Throws `InputError` unless the file has a sweep that was measured with both rivals.
SavedThresholds saved_thresholds(const ResultFile& file, const Workloads& workloads,
                                 const ThresholdQuery& query);

}  // namespace bench::analysis
