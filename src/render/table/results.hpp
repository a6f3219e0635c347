// Results for people to read, as plain text that fits the page or as Markdown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/case_labels.hpp"
#include "bench/summary.hpp"
#include "model/result.hpp"

namespace bench::render {

struct TableStyle {
  bool markdown = false;
  bool colour = false;
};

/// `speedups` has an entry for each result.
std::string result_table(const std::vector<Result>& results,
                         const std::vector<std::optional<double>>& speedups,
                         const analysis::CaseLabels& labels, TableStyle style);

/// The cases and their memory needs, for a dry run.
std::string plan_table(const std::vector<Result>& results, const analysis::CaseLabels& labels,
                       TableStyle style);

// Each of these starts with a blank line, unless it is empty.

/// Each reason for which cases failed or were impossible, once, with the first case that it applies
/// to.
std::string reasons(const std::vector<Result>& results, const analysis::CaseLabels& labels,
                    TableStyle style);

std::string summary_table(const Summary& summary, TableStyle style);

}  // namespace bench::render
