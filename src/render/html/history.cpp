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
  std::vector<Chart> charts;
  for (Figure& drawn : trend_figures(history))
    charts.push_back(std::get<Chart>(std::move(drawn.chart)));
  const std::size_t open = std::clamp<std::size_t>(count_changed_trends(history), 6, 12);
  return tag("p", tag("b", history_conclusion(history))) + table(step_table(history)) +
         notes(history_remarks(history)) + notes(history.warnings) + figures(charts, open);
}

}  // namespace bench::render::html
