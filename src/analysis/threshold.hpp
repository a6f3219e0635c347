// Which of two devices wins where. The one statement of those rules.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/result.hpp"
#include "model/threshold.hpp"

namespace bench::analysis {

/// The places in `results` of one case on device A and on device B.
using Pair = std::pair<std::size_t, std::size_t>;

/// A setting that only one of the devices has, as threads and transfers are, pairs with each of its
/// values.
std::vector<Pair> pair_up(const std::vector<Result>& results, const std::string& a,
                          const std::string& b);

/// Time is by the host's clock. It is a tie where the intervals overlap. Throws `InputError` if a
/// case that ran has no such cost.
ThresholdPoint compare_pair(const Result& a, const Result& b, Cost by = Cost::time);

/// A parameter, or several that move as one.
struct SweepAxis {
  std::string name;
  std::vector<std::string> members;
};

/// The axis called `name` or, if that is empty, the swept one that is last in `option_order`, or
/// else the last that is declared. Its members are empty if `specs`, of one workload, have no such.
SweepAxis find_axis(const std::vector<const CaseSpec*>& specs, const std::string& name,
                    const std::vector<Parameter>& declared,
                    const std::vector<std::string>& option_order);

/// All that is fixed along the row that these two are in.
Params::Entries row_fields(const CaseSpec& a, const CaseSpec& b, const SweepAxis& over);

/// The pairs must be of one workload. Those that the axis does not apply to are left out.
std::vector<ThresholdRow> threshold_rows(const std::vector<Result>& results,
                                         const std::vector<Pair>& pairs, const SweepAxis& over,
                                         Cost by = Cost::time);

}  // namespace bench::analysis
