// What a series of runs shows about each case.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/cost.hpp"

namespace bench {

/// A new level counts as a step once it has lasted this many runs. Anything shorter is a spike.
inline constexpr std::size_t kShortestLevel = 3;

/// A series with fewer runs cannot have a step.
inline constexpr std::size_t kShortestSeries = 2 * kShortestLevel;

/// Which runs on one model of machine are taken to be from the same machine.
enum class MachineRule {
  automatic,  ///< Hosts that recur are kept apart, and the others are taken together.
  host,       ///< Only those with the same host name.
  model,      ///< All of them.
};

template <>
inline constexpr std::array kNames<MachineRule>{"auto", "host", "model"};

/// The results in one file that were measured together. A merged file may hold several runs.
struct HistoryRun {
  std::string file;
  RunContext context;
};

/// A lasting change from one level to another. A level is the median of its runs.
struct Step {
  std::size_t first = 0;  ///< The index of the first value at the new level.
  double before = 0;
  double after = 0;
  double ratio = 1;  ///< The median of the ratios of a run after the step to a run before it.
};

/// The figures of one case on one machine, for as long as its problem stayed the same.
struct Trend {
  CaseSpec spec;
  std::string host;     ///< Empty if it takes several hosts of one model together.
  std::string machine;  ///< For people: the host and the device's model.

  /// Why this series starts afresh, if it follows another of the same case and machine.
  std::string restart_reason{};

  std::vector<std::size_t> runs{};  ///< For each value, its index in `History::runs`.
  std::vector<double> values{};
  bool checked = true;  ///< Every run's answer was checked.

  std::vector<std::size_t> failed_runs{};  ///< These have no values.
  std::string last_failure{};              ///< The reason for the last of those.

  std::vector<Step> steps{};

  /// A change in the last run or two, which cannot yet be told from a spike.
  std::optional<Step> unconfirmed{};

  [[nodiscard]] bool is_too_short() const { return values.size() < kShortestSeries; }

  [[nodiscard]] bool ends_in_failure() const {
    return !failed_runs.empty() && (runs.empty() || failed_runs.back() > runs.back());
  }
};

struct HistoryRules {
  Cost by = Cost::time;
  double tolerance = 0.02;  ///< The least step that counts.
  MachineRule machines = MachineRule::automatic;
  std::string filter{};  ///< Words that a case's full name must have.
};

/// A step, with the series that has it.
struct TrendStep {
  const Trend& trend;
  const Step& step;
  const HistoryRun& last_before;
  const HistoryRun& first_after;
};

struct History {
  HistoryRules rules;
  std::vector<HistoryRun> runs{};  ///< The oldest first.
  std::vector<Trend> trends{};
  std::vector<std::string> warnings{};

  [[nodiscard]] TrendStep locate(const Trend& trend, const Step& step) const {
    return {trend, step, runs[trend.runs[step.first - 1]], runs[trend.runs[step.first]]};
  }
};

}  // namespace bench
