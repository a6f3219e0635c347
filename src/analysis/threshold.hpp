// Which of two rivals wins where. The one statement of those rules.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/pick.hpp"
#include "model/result.hpp"
#include "model/threshold.hpp"

namespace bench::analysis {

/// The devices, implementations or thread counts of some cases, in the order of their first cases.
std::vector<Rival> rivals_among(const std::vector<const CaseSpec*>& specs, Between between);

/// The first of devices, implementations and thread counts of which these cases have several.
Between what_varies(const std::vector<const CaseSpec*>& specs);

/// Whether either of the two runs this case.
bool takes_part(const CaseSpec& spec, const Rivals& rivals);

/// The places in `results` of one case as A ran it and as B did.
using Pair = std::pair<std::size_t, std::size_t>;

/// A setting that only one of two devices has, as threads and transfers are, pairs with each of its
/// values.
std::vector<Pair> pair_up(const std::vector<Result>& results, const Rivals& rivals);

/// Time is by the host's clock. It is a tie where the intervals overlap. Throws `InputError` if a
/// case that ran has no such cost.
ThresholdPoint compare_pair(const Result& a, const Result& b, Cost by = Cost::time);

/// Fills in each candidate's cost, and chooses the first that the cheapest does not clearly beat.
Pick choose(std::vector<PickCandidate> candidates, Cost by);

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
