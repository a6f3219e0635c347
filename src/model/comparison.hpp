#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/cost.hpp"

namespace bench {

enum class Verdict {
  slower,  ///< By energy: it uses more.
  failed,  ///< And it did not before.
  faster,
  fixed,  ///< It failed before.
  same,
  inconclusive,
  missing,  ///< Only the old side ran it.
  added,    ///< Only the new side ran it.
};

template <>
inline constexpr std::array kNames<Verdict>{"slower", "failed",       "faster",  "fixed",
                                            "same",   "inconclusive", "missing", "added"};

/// How a figure has changed.
struct Change {
  double before = 0;  ///< The geometric mean of the rounds.
  double after = 0;
  std::int64_t rounds = 1;  ///< On the side that has fewer.
  double ratio = 1;
  std::optional<Interval> ci95;  ///< Of the ratio.
  double p_value = 1;  ///< The chance that noise alone would go this far in this direction.
};

struct ComparedCase {
  CaseSpec spec;
  Verdict verdict = Verdict::inconclusive;
  std::optional<Change> change{};
  std::string reason{};  ///< Why there is no change to show.

  /// For a case that has a `Usage`: how each cost that is known has changed, judged or not.
  std::map<Cost, Change> costs{};

  /// Where each side was measured. Both are empty unless a side has results from several hosts.
  std::string old_host{};
  std::string host{};

  /// What follows the case's name, such as " on node3".
  [[nodiscard]] std::string on_host() const {
    const std::string& name = host.empty() ? old_host : host;
    return name.empty() ? "" : " on " + name;
  }
};

struct Comparison {
  Cost by = Cost::time;
  double tolerance = 0.05;
  bool strict = false;
  bool paired = false;  ///< Each round of one side ran next to a round of the other.
  std::size_t matched = 0;
  std::vector<ComparedCase> cases{};
  std::vector<std::string> warnings{};

  [[nodiscard]] std::size_t count(Verdict verdict) const {
    return std::count_if(cases.begin(), cases.end(),
                         [&](const ComparedCase& item) { return item.verdict == verdict; });
  }

  /// The number of cases with each verdict that occurs.
  [[nodiscard]] std::map<Verdict, std::size_t> counts() const {
    std::map<Verdict, std::size_t> all;
    for (const ComparedCase& item : cases) ++all[item.verdict];
    return all;
  }

  [[nodiscard]] bool passes() const {
    const std::size_t doubts = count(Verdict::inconclusive) + count(Verdict::missing);
    return count(Verdict::slower) + count(Verdict::failed) + (strict ? doubts : 0) == 0;
  }
};

}  // namespace bench
