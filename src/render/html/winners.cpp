// The grid of which rival wins where.
#include <fmt/core.h>

#include <algorithm>

#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "render/table/threshold_blocks.hpp"

namespace bench::render::html {
namespace {

// The wider the margin, the deeper the shade.
std::string shade_of(const ThresholdPoint& point) {
  if (point.winner == Winner::failed) return "bad";
  if (margin_text(point).empty()) return "soft";
  const double margin = std::max(*point.speedup(), 1 / *point.speedup());
  return (point.winner == Winner::a ? "a" : "b") + std::to_string(margin < 2    ? 1
                                                                  : margin < 10 ? 2
                                                                                : 3);
}

Markup point_cell(const ThresholdPoint& point, bool is_crossover, const Thresholds& thresholds) {
  const Rival& a = thresholds.a;
  const Rival& b = thresholds.b;
  std::string opening =
      fmt::format("td class='duel {}{}'", shade_of(point), is_crossover ? " crossover" : "");
  if (point.a && point.b) {
    opening += attribute(
        "title", fmt::format("{} {}, {} {}", a.label, format_cost(*point.a, thresholds.by), b.label,
                             format_cost(*point.b, thresholds.by)));
  }
  return tag(opening, winner_text(point, a.label, b.label) + tag_if_any("div", margin_text(point)));
}

Markup block_table(const ThresholdBlock& block, const Thresholds& thresholds) {
  const ThresholdRow& top = block.rows.front();
  const Column answer{thresholds.b.label + " wins from", true};
  std::vector<Column> columns = block.labels.columns;
  columns.push_back(answer);
  for (const ThresholdPoint& point : top.points)
    columns.push_back(
        {(&point == &top.points.front() ? top.over + "=" : "") + to_string(point.at), true});
  return table(columns, block.rows.size(), [&](std::size_t place) {
    const ThresholdRow& threshold = block.rows[place];
    const ThresholdPoint* crossover = threshold.crossover();
    Markup cells;
    for (std::size_t i = 0; i < block.labels.columns.size(); ++i)
      cells += cell(columns[i], block.labels.rows[place][i]);
    const std::string payback = payback_text(crossover);
    cells += tag(
        "td class='right'",
        tag("b", crossover_text(threshold)) +
            tag_if_any("div class='soft'", payback.empty() ? "" : "upload repaid in " + payback));
    for (const ThresholdPoint& point : threshold.points)
      cells += point_cell(point, &point == crossover, thresholds);
    return cells;
  });
}

}  // namespace

Markup winners_part(const analysis::ReportGroup& group) {
  std::vector<Markup> tables;
  for (const Thresholds& thresholds : group.thresholds) {
    for (const ThresholdBlock& block : threshold_blocks(thresholds)) {
      const std::string pair = thresholds.a.label + " or " + thresholds.b.label + ", for ";
      tables.push_back(note(pair + block.heading) + block_table(block, thresholds));
    }
  }
  return rows(tables.size(), [&](std::size_t i) { return tables[i]; });
}

}  // namespace bench::render::html
