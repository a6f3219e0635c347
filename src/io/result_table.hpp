// Results for people to read, as plain text that fits the page or as Markdown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/case_labels.hpp"
#include "model/result.hpp"

namespace bench::io {

struct TableStyle {
  bool markdown = false;
  bool colour = false;
};

/// `speedups` has an entry for each result.
std::string result_table(const std::vector<Result>& results,
                         const std::vector<std::optional<double>>& speedups,
                         const CaseLabels& labels, TableStyle style);

/// The cases and their memory needs, for a dry run.
std::string plan_table(const std::vector<Result>& results, const CaseLabels& labels,
                       TableStyle style);

}  // namespace bench::io
