// Each case over a series of runs, with its steps.
#include "render/chart/history.hpp"

#include <algorithm>

#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "render/table/history.hpp"

namespace bench::render::html {

Markup trend_section(const analysis::Report& report) {
  if (!report.history) return {};
  const History& history = *report.history;
  const std::vector<std::string> names = trend_names(history);
  std::vector<Chart> with_changes;
  std::vector<Chart> steady;
  for (std::size_t i = 0; i < history.trends.size(); ++i) {
    const Trend& trend = history.trends[i];
    if (trend.values.empty()) continue;
    (trend.steps.empty() && !trend.unconfirmed ? steady : with_changes)
        .push_back(trend_chart(trend, history, names[i] + (trend.checked ? "" : " · unchecked")));
  }
  const std::size_t open = std::clamp<std::size_t>(with_changes.size(), 6, 12);
  std::ranges::move(steady, std::back_inserter(with_changes));
  return tag("p", tag("b", history_conclusion(history))) + table(step_table(history)) +
         notes(history_remarks(history)) + notes(history.warnings) + figures(with_changes, open);
}

}  // namespace bench::render::html
