#pragma once

#include <optional>
#include <string>
#include <vector>

#include "logs/time_scale.hpp"

namespace bench::logs {

/// What the user says about a log. A column is given by its name, or by its number from 1.
struct LogOptions {
  struct Condition {
    std::string column;
    std::string value;
  };

  std::string time{};
  std::string sensor{};
  std::optional<TimeScale> time_scale{};
  std::vector<Condition> where{};  ///< Only the rows that meet all of these are read.
  bool needs_phases = true;        ///< The fit will go by the phases, since it has no window.
};

}  // namespace bench::logs
