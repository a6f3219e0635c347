// Which rival wins at each size, and from where the second always does.
#include <fmt/core.h>

#include "render/table/pages.hpp"
#include "render/table/threshold_blocks.hpp"
#include "text/strings.hpp"

namespace bench::render {
namespace {

// A single row has room for its figures, with a line for each size.
void add_single_row(const ThresholdRow& row, const Thresholds& thresholds, Page& page) {
  const std::string& a = thresholds.a.label;
  const std::string& b = thresholds.b.label;
  const auto cost = [&](std::optional<double> value) {
    return value ? format_cost(*value, thresholds.by) : kNoValue;
  };
  Grid grid{{label_column(row.over, true),
             {a, true},
             {b, true},
             {"winner"},
             {"by", true},
             {"upload repaid in", true}},
            {}};
  for (const ThresholdPoint& point : row.points) {
    grid.rows.push_back({to_string(point.at), cost(point.a), cost(point.b),
                         winner_text(point, a, b), margin_text(point), payback_text(&point)});
  }
  grid.drop_empty_columns();
  page.add_table(std::move(grid));
  const bool failed = row.points.back().winner == Winner::failed;
  page.add_text(
      {row.crossover() != nullptr
           ? fmt::format("Crossover: {} wins from {} {}.", b, row.over, crossover_text(row))
           : fmt::format("No crossover: {} at the largest {}.",
                         failed ? "the case failed" : b + " does not win", row.over)});
}

Grid winners_table(const ThresholdBlock& block) {
  Grid grid = block.labels;
  grid.first_figure_prefix = block.rows.front().over + "=";
  for (const ThresholdPoint& point : block.rows.front().points)
    grid.columns.push_back({to_string(point.at)});
  for (std::size_t i = 0; i < block.rows.size(); ++i) {
    for (const ThresholdPoint& point : block.rows[i].points)
      grid.rows[i].push_back(trim(winner_text(point, "A", "B") + " " + margin_text(point)));
  }
  return grid;
}

Grid crossovers_table(const ThresholdBlock& block, const Thresholds& thresholds) {
  Grid grid = block.labels;
  grid.columns.push_back(
      {fmt::format("{} wins from {}", thresholds.b.label, block.rows.front().over), true});
  grid.columns.push_back({"upload repaid in", true});
  for (std::size_t i = 0; i < block.rows.size(); ++i) {
    grid.rows[i].push_back(crossover_text(block.rows[i]));
    grid.rows[i].push_back(payback_text(block.rows[i].crossover()));
  }
  grid.drop_empty_columns();
  return grid;
}

}  // namespace

Page page_of(const Thresholds& thresholds) {
  Page page;
  const auto introduce = [](const char* side, const Rival& rival) {
    return fmt::format("{} is {}{}{}", side, rival.label, rival.detail.empty() ? "" : ": ",
                       rival.detail);
  };
  page.add_text({introduce("A", thresholds.a), introduce("B", thresholds.b)});
  for (const ThresholdBlock& block : threshold_blocks(thresholds)) {
    page.add_text({block.heading});
    if (block.rows.size() == 1) {
      add_single_row(block.rows.front(), thresholds, page);
    } else {
      page.add_table(winners_table(block));
      page.add_table(crossovers_table(block, thresholds));
    }
  }
  return page;
}

}  // namespace bench::render
