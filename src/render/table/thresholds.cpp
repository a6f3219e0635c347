#include "render/table/thresholds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "json/json.hpp"
#include "json/writer.hpp"
#include "render/table/threshold_blocks.hpp"
#include "store/field_writer.hpp"

namespace bench::render {
namespace {

Params::Entries point_figures(const ThresholdPoint& point, const Thresholds& thresholds) {
  return {{"at", point.at},
          {"winner", winner_text(point, thresholds.a.id, thresholds.b.id)},
          {std::string("a") + unit_suffix(thresholds.by), or_empty(point.a)},
          {std::string("b") + unit_suffix(thresholds.by), or_empty(point.b)},
          {"speedup", or_empty(point.speedup())},
          {"payback_calls", or_empty(point.payback_calls)}};
}

std::string thresholds_json(const Thresholds& thresholds) {
  Json rows = Json::array();
  for (const ThresholdRow& row : thresholds.rows) {
    Json points = Json::array();
    for (const ThresholdPoint& point : row.points)
      points.push_back(store::json_of(point_figures(point, thresholds)));
    const ThresholdPoint crossover =
        row.crossover() != nullptr ? *row.crossover() : ThresholdPoint();
    rows.push_back({{"workload", row.workload},
                    {"fixed", store::json_of(row.fields)},
                    {"over", row.over},
                    {"crossover", store::json_of(crossover.at)},
                    {"payback_calls", store::json_of(crossover.payback_calls)},
                    {"points", points}});
  }
  return pretty({{"a", thresholds.a.id},
                 {"b", thresholds.b.id},
                 {"by", name_of(thresholds.by)},
                 {"rows", rows}});
}

std::string thresholds_csv(const Thresholds& thresholds) {
  std::vector<Params::Entries> records;
  for (const ThresholdRow& row : thresholds.rows) {
    const ThresholdPoint* crossover = row.crossover();
    for (const ThresholdPoint& point : row.points) {
      Params::Entries& record = records.emplace_back(row.fields);
      record.insert(record.begin(), {"workload", row.workload});
      record.emplace_back("over", row.over);
      for (auto& figure : point_figures(point, thresholds)) record.push_back(std::move(figure));
      record.emplace_back("is_crossover", &point == crossover);
    }
  }
  return records_csv(records);
}

class BlockText {
 public:
  BlockText(const ThresholdBlock& block, const Thresholds& thresholds, bool markdown)
      : block_(block),
        rows_(block.rows),
        a_(thresholds.a.id),
        b_(thresholds.b.id),
        by_(thresholds.by),
        markdown_(markdown) {}

  [[nodiscard]] std::string text() const {
    return "\n" + paragraph(block_.heading, markdown_) + (markdown_ ? "" : "\n") +
           (rows_.size() == 1 ? one_row() : grids() + crossovers());
  }

 private:
  [[nodiscard]] std::string show(const Grid& grid) const {
    return render(grid, markdown_ ? Format::markdown : Format::table);
  }

  [[nodiscard]] std::string one_row() const {
    const ThresholdRow& row = rows_.front();
    Grid grid{{{row.over, true},
               {a_, true},
               {b_, true},
               {"winner"},
               {"by", true},
               {"upload repaid in", true}},
              {}};
    for (const ThresholdPoint& point : row.points) {
      grid.rows.push_back({to_string(point.at), point.a ? format_cost(*point.a, by_) : "-",
                           point.b ? format_cost(*point.b, by_) : "-", winner_text(point, a_, b_),
                           margin_text(point), payback_text(&point)});
    }
    grid.drop_empty_columns();
    const std::string answer =
        row.crossover() != nullptr
            ? fmt::format("Crossover: {} wins from {} {}.", b_, row.over, crossover_text(row))
            : fmt::format("No crossover: {} at the largest {}.",
                          row.points.back().winner == Winner::failed ? "the case failed"
                                                                     : b_ + " does not win",
                          row.over);
    return show(grid) + "\n" + paragraph(answer, markdown_);
  }

  // As many columns as fit the page, and then the rest below.
  [[nodiscard]] std::string grids() const {
    const auto add_column = [&](Grid grid, std::size_t place) {
      const bool first = grid.columns.size() == block_.labels.columns.size();
      const ThresholdRow& top = rows_.front();
      grid.columns.push_back({(first ? top.over + "=" : "") + to_string(top.points[place].at)});
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        const ThresholdPoint& point = rows_[i].points[place];
        const std::string margin = margin_text(point);
        grid.rows[i].push_back(winner_text(point, "A", "B") + (margin.empty() ? "" : " " + margin));
      }
      return grid;
    };
    std::string text;
    Grid grid = add_column(block_.labels, 0);
    for (std::size_t place = 1; place < rows_.front().points.size(); ++place) {
      Grid wider = add_column(grid, place);
      const bool fits = wider.width() <= kPageWidth;
      if (!fits) text += show(grid) + "\n";
      grid = fits ? std::move(wider) : add_column(block_.labels, place);
    }
    return text + show(grid) + "\n";
  }

  [[nodiscard]] std::string crossovers() const {
    Grid grid = block_.labels;
    grid.columns.push_back({fmt::format("{} wins from {}", b_, rows_.front().over), true});
    grid.columns.push_back({"upload repaid in", true});
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      grid.rows[i].push_back(crossover_text(rows_[i]));
      grid.rows[i].push_back(payback_text(rows_[i].crossover()));
    }
    grid.drop_empty_columns();
    return show(grid);
  }

  const ThresholdBlock& block_;
  std::span<const ThresholdRow> rows_;
  std::string a_;
  std::string b_;
  Cost by_;
  bool markdown_;
};

}  // namespace

std::string threshold_report(const Thresholds& thresholds, Format format) {
  if (format == Format::json) return thresholds_json(thresholds);
  if (format == Format::csv) return thresholds_csv(thresholds);
  const bool markdown = format == Format::markdown;
  std::string text =
      paragraph(fmt::format("A is {}: {}", thresholds.a.id, thresholds.a.name), markdown) +
      paragraph(fmt::format("B is {}: {}", thresholds.b.id, thresholds.b.name), markdown);
  for (const ThresholdBlock& block : threshold_blocks(thresholds))
    text += BlockText(block, thresholds, markdown).text();
  return text;
}

std::string crossover_lines(const Thresholds& thresholds) {
  std::string text;
  for (const ThresholdRow& row : thresholds.rows) text += crossover_text(row) + "\n";
  return text;
}

}  // namespace bench::render
