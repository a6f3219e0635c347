#include "render/table/thresholds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "json/json.hpp"
#include "render/table/threshold_blocks.hpp"

namespace bench::io {
namespace {

Params::Entries duel_figures(const Duel& duel, const Thresholds& thresholds) {
  return {{"at", duel.at},
          {"winner", winner_text(duel, thresholds.a.id, thresholds.b.id)},
          {std::string("a") + unit_suffix(thresholds.by), or_empty(duel.a)},
          {std::string("b") + unit_suffix(thresholds.by), or_empty(duel.b)},
          {"speedup", or_empty(duel.speedup())},
          {"payback_calls", or_empty(duel.payback_calls)}};
}

std::string thresholds_json(const Thresholds& thresholds) {
  Json rows = Json::array();
  for (const ThresholdRow& row : thresholds.rows) {
    Json duels = Json::array();
    for (const Duel& duel : row.duels) duels.push_back(io::json_of(duel_figures(duel, thresholds)));
    const Duel crossover = row.crossover() != nullptr ? *row.crossover() : Duel();
    rows.push_back({{"workload", row.workload},
                    {"fixed", io::json_of(row.fields)},
                    {"over", row.over},
                    {"crossover", io::json_of(crossover.at)},
                    {"payback_calls", or_null(crossover.payback_calls)},
                    {"points", duels}});
  }
  return pretty({{"a", thresholds.a.id},
                 {"b", thresholds.b.id},
                 {"by", name_of(thresholds.by)},
                 {"rows", rows}}) +
         "\n";
}

std::string thresholds_csv(const Thresholds& thresholds) {
  std::vector<Params::Entries> records;
  for (const ThresholdRow& row : thresholds.rows) {
    const Duel* crossover = row.crossover();
    for (const Duel& duel : row.duels) {
      Params::Entries& record = records.emplace_back(row.fields);
      record.insert(record.begin(), {"workload", row.workload});
      record.emplace_back("over", row.over);
      for (auto& figure : duel_figures(duel, thresholds)) record.push_back(std::move(figure));
      record.emplace_back("is_crossover", &duel == crossover);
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
    for (const Duel& duel : row.duels) {
      grid.rows.push_back({to_string(duel.at), duel.a ? format_cost(*duel.a, by_) : "-",
                           duel.b ? format_cost(*duel.b, by_) : "-", winner_text(duel, a_, b_),
                           margin_text(duel), payback_text(&duel)});
    }
    grid.drop_empty_columns();
    const std::string answer =
        row.crossover() != nullptr
            ? fmt::format("Crossover: {} wins from {} {}.", b_, row.over, crossover_text(row))
            : fmt::format("No crossover: {} at the largest {}.",
                          row.duels.back().winner == Winner::failed ? "the case failed"
                                                                    : b_ + " does not win",
                          row.over);
    return show(grid) + "\n" + paragraph(answer, markdown_);
  }

  // As many columns as fit the page, and then the rest below.
  [[nodiscard]] std::string grids() const {
    const auto add_column = [&](Grid grid, std::size_t place) {
      const bool first = grid.columns.size() == block_.labels.columns.size();
      const ThresholdRow& top = rows_.front();
      grid.columns.push_back({(first ? top.over + "=" : "") + to_string(top.duels[place].at)});
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        const Duel& duel = rows_[i].duels[place];
        const std::string margin = margin_text(duel);
        grid.rows[i].push_back(winner_text(duel, "A", "B") + (margin.empty() ? "" : " " + margin));
      }
      return grid;
    };
    std::string text;
    Grid grid = add_column(block_.labels, 0);
    for (std::size_t place = 1; place < rows_.front().duels.size(); ++place) {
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

}  // namespace bench::io
