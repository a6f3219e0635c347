// The grid of which device wins where.
#include <fmt/core.h>

#include <algorithm>

#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "render/table/threshold_blocks.hpp"

namespace bench::io::report {
namespace {

// The wider the margin, the deeper the shade.
std::string shade_of(const Duel& duel) {
  if (duel.winner == Winner::failed) return "bad";
  if (margin_text(duel).empty()) return "soft";
  const double margin = std::max(*duel.speedup(), 1 / *duel.speedup());
  return (duel.winner == Winner::a ? "a" : "b") + std::to_string(margin < 2    ? 1
                                                                 : margin < 10 ? 2
                                                                               : 3);
}

Markup duel_cell(const Duel& duel, bool is_crossover, const Thresholds& thresholds) {
  const DeviceInfo& a = thresholds.a;
  const DeviceInfo& b = thresholds.b;
  std::string opening =
      fmt::format("td class='duel {}{}'", shade_of(duel), is_crossover ? " crossover" : "");
  if (duel.a && duel.b) {
    opening +=
        attribute("title", fmt::format("{} {}, {} {}", a.id, format_cost(*duel.a, thresholds.by),
                                       b.id, format_cost(*duel.b, thresholds.by)));
  }
  return tag(opening, winner_text(duel, a.id, b.id) + tag_if_any("div", margin_text(duel)));
}

Markup block_table(const ThresholdBlock& block, const Thresholds& thresholds) {
  const ThresholdRow& top = block.rows.front();
  const Column answer{thresholds.b.id + " wins from", true};
  std::vector<Column> columns = block.labels.columns;
  columns.push_back(answer);
  for (const Duel& duel : top.duels)
    columns.push_back(
        {(&duel == &top.duels.front() ? top.over + "=" : "") + to_string(duel.at), true});
  return table(columns, block.rows.size(), [&](std::size_t place) {
    const ThresholdRow& contest = block.rows[place];
    const Duel* crossover = contest.crossover();
    Markup cells;
    for (std::size_t i = 0; i < block.labels.columns.size(); ++i)
      cells += cell(columns[i], block.labels.rows[place][i]);
    const std::string payback = payback_text(crossover);
    cells += tag(
        "td class='right'",
        tag("b", crossover_text(contest)) +
            tag_if_any("div class='soft'", payback.empty() ? "" : "upload repaid in " + payback));
    for (const Duel& duel : contest.duels) cells += duel_cell(duel, &duel == crossover, thresholds);
    return cells;
  });
}

}  // namespace

Markup winners_part(const Group& group) {
  std::vector<Markup> tables;
  for (const Thresholds& thresholds : group.thresholds) {
    for (const ThresholdBlock& block : threshold_blocks(thresholds)) {
      const std::string pair = thresholds.a.id + " or " + thresholds.b.id + ", for ";
      tables.push_back(note(pair + block.heading) + block_table(block, thresholds));
    }
  }
  return rows(tables.size(), [&](std::size_t i) { return tables[i]; });
}

}  // namespace bench::io::report
