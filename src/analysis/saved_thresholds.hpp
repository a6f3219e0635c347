// Thresholds from results that were measured earlier.
#pragma once

#include <string>
#include <vector>

#include "bench/bench.hpp"
#include "model/result_file.hpp"
#include "model/threshold.hpp"

namespace bench::analysis {

struct ThresholdQuery {
  std::vector<std::string> devices;  ///< A and B. Empty to take them from the file.
  std::string over;                  ///< The axis. Empty to take it from the file.
  Cost by = Cost::time;
};

struct SavedThresholds {
  Thresholds thresholds;
  std::vector<Result> results;  ///< Those of the two devices.
  std::size_t unpaired = 0;     ///< How many of them the other device has no result for.
};

/// Throws `InputError` unless the file has a sweep that was measured on both devices.
SavedThresholds saved_thresholds(const ResultFile& file, const Workloads& workloads,
                                 const ThresholdQuery& query);

}  // namespace bench::analysis
