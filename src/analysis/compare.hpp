#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/comparison.hpp"
#include "model/result.hpp"

namespace bench::analysis {

struct ComparedHosts {
  /// For each side, the host of those results that have no origin of their own.
  std::string before;
  std::string after;
  bool are_named = false;  ///< Each case of the comparison is to say which hosts it is from.
};

/// Matches cases by `case_key`, and adds them with their verdicts to `rules`. Each host is compared
/// with itself or, if `before` lacks it, with the typical host there. Repeats on one device count
/// as rounds. Several devices of one model in a host are matched fastest with fastest.
/// Throws `InputError` if a side lacks the cost that is compared, or has it from other sensors.
Comparison compare(const std::vector<Result>& before, const std::vector<Result>& after,
                   Comparison rules, const ComparedHosts& hosts = {});

/// Why the figures of two timed results of one case cannot be set side by side, if they cannot.
std::optional<std::string> why_not_comparable(const Result& before, const Result& after, Cost by);

/// What differs, besides the code, between the machines and builds that two runs were made on.
std::vector<std::string> machine_differences(const std::vector<const RunContext*>& before,
                                             const std::vector<const RunContext*>& after);

}  // namespace bench::analysis
