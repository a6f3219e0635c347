#pragma once

#include <string>
#include <vector>

#include "model/history.hpp"
#include "model/result_file.hpp"

namespace bench::analysis {

/// Follows each case on each machine through `files`, of which the oldest comes first, and finds
/// the steps. Skipped results, and those that lack the figure, are left out.
History find_history(const std::vector<ResultFile>& files, const HistoryRules& rules);

/// The steps of all series, in the order of the runs that they start at.
std::vector<TrendStep> steps_in(const History& history);

/// The same for the changes that are too recent to be told from spikes.
std::vector<TrendStep> unconfirmed_in(const History& history);

/// What differs, besides the code and the host's name, between the runs on either side of a step.
std::vector<std::string> differences_at(const TrendStep& found);

}  // namespace bench::analysis
