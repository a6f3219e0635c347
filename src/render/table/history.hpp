// The words and tables about a history that the terminal and the report share.
#pragma once

#include <string>
#include <vector>

#include "model/history.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// A name for each of the history's series. It has the machine only if there are several.
std::vector<std::string> trend_names(const History& history);

/// "runs/12.json (v1.4)", with the label if the run has one.
std::string run_name(const HistoryRun& run);

/// A row for each step, the oldest first.
Grid step_table(const History& history);

/// Whatever a reader should know besides the steps: recent changes, failures and new problems.
std::vector<std::string> history_remarks(const History& history);

/// "2 steps in 7 series from 40 runs, at a tolerance of 2.0%."
std::string history_conclusion(const History& history);

}  // namespace bench::render
