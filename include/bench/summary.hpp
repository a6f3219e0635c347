#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/context.hpp"
#include "bench/parameters.hpp"

namespace bench {

/// What one case that went well has shown.
struct Finding {
  const Params& params;
  std::string conditions;  ///< The device, implementation and settings, in words.
  const std::map<std::string, Metric>& metrics;
  std::optional<double> median_s;  ///< Empty in a survey.
};

/// A table with which a workload sums up a sweep.
struct Summary {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> notes;
};

/// A switch that prepares each case and reports its metrics, without running it.
struct Survey {
  std::string name;
  std::string help;
  std::map<std::string, std::string> defaults;  ///< These replace the parameters' own.
};

}  // namespace bench
