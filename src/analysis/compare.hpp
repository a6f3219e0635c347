#pragma once

#include <string>
#include <vector>

#include "model/comparison.hpp"
#include "model/result.hpp"

namespace bench::analysis {

/// Matches cases by `case_key`, and adds them with their verdicts to `rules`. Repeats on one
/// device count as rounds. Several devices of one model are matched fastest with fastest.
/// Throws `InputError` if a side lacks the cost that is compared, or has it from other sensors.
Comparison compare(const std::vector<Result>& before, const std::vector<Result>& after,
                   Comparison rules);

/// What differs, besides the code, between the machines and builds that two runs were made on.
std::vector<std::string> machine_differences(const std::vector<const RunContext*>& before,
                                             const std::vector<const RunContext*>& after);

}  // namespace bench::analysis
