#include "render/table/threshold_blocks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/units.hpp"

namespace bench::render {
namespace {

bool can_share(const ThresholdRow& x, const ThresholdRow& y) {
  const auto same_name = [](const auto& p, const auto& q) { return p.first == q.first; };
  return x.workload == y.workload && std::ranges::equal(x.fields, y.fields, same_name) &&
         std::ranges::equal(x.points, y.points, {}, &ThresholdPoint::at, &ThresholdPoint::at);
}

ThresholdBlock block_of(std::span<const ThresholdRow> rows, Cost by) {
  ThresholdBlock block{rows,
                       rows.front().workload + (by == Cost::energy ? ", by energy:" : ":"),
                       {{}, std::vector<Row>(rows.size())}};
  for (std::size_t i = 0; i < rows.front().fields.size(); ++i) {
    const auto& field = rows.front().fields[i];
    const auto differs = [&](const ThresholdRow& row) { return row.fields[i] != field; };
    if (std::none_of(rows.begin(), rows.end(), differs)) {
      block.heading += " " + field.first + "=" + to_string(field.second);
      continue;
    }
    block.labels.columns.push_back(
        label_column(field.first, !std::holds_alternative<std::string>(field.second)));
    for (std::size_t row = 0; row < rows.size(); ++row)
      block.labels.rows[row].push_back(to_string(rows[row].fields[i].second));
  }
  return block;
}

}  // namespace

std::vector<ThresholdBlock> threshold_blocks(const Thresholds& thresholds) {
  std::vector<ThresholdBlock> blocks;
  for (std::span<const ThresholdRow> rest = thresholds.rows; !rest.empty();) {
    const auto end = std::find_if(rest.begin(), rest.end(), [&](const ThresholdRow& row) {
      return !can_share(rest.front(), row);
    });
    blocks.push_back(block_of({rest.begin(), end}, thresholds.by));
    rest = {end, rest.end()};
  }
  return blocks;
}

std::string crossover_text(const ThresholdRow& row) {
  const ThresholdPoint* crossover = row.crossover();
  return crossover != nullptr ? to_string(crossover->at) : "none";
}

std::string winner_text(const ThresholdPoint& point, const std::string& a, const std::string& b) {
  const std::array<std::string, 5> words{a, b, "tie", "failed", "skipped"};
  return words.at(static_cast<std::size_t>(point.winner));
}

std::string margin_text(const ThresholdPoint& point) {
  const std::optional<double> ratio = point.speedup();
  if (!ratio || (point.winner != Winner::a && point.winner != Winner::b)) return "";
  const double margin = std::max(*ratio, 1 / *ratio);
  return fmt::format("{:.{}f}x", margin, margin < 1.095 ? 2 : margin < 9.95 ? 1 : 0);
}

std::string payback_text(const ThresholdPoint* point) {
  const std::int64_t calls = point != nullptr ? point->payback_calls.value_or(0) : 0;
  return calls > 0 ? format_count(calls, "call") : "";
}

}  // namespace bench::render
