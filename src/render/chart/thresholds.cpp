#include "render/chart/thresholds.hpp"

#include <fmt/core.h>

#include "model/append.hpp"
#include "render/chart/curves.hpp"
#include "render/table/threshold_blocks.hpp"
#include "text/strings.hpp"

namespace bench::render {
namespace {

std::string row_subtitle(const ThresholdRow& row, const Rivals& rivals) {
  std::string text = row.workload + ":";
  for (const auto& [name, value] : row.fields) text += " " + name + "=" + to_string(value);
  std::vector<std::string> ties;
  for (const ThresholdPoint& point : row.points) {
    if (point.winner == Winner::tie) ties.push_back(to_string(point.at));
  }
  if (!ties.empty()) text += " · too close to call at " + row.over + "=" + join(ties, ",");
  for (const Rival* rival : {&rivals.a, &rivals.b}) {
    if (!rival->detail.empty()) text += " · " + rival->label + ": " + rival->detail;
  }
  return text;
}

Chart blank_for(const ThresholdRow& row, const Thresholds& thresholds) {
  Chart blank{fmt::format("No {} from which {} always beats {}", row.over, thresholds.b.label,
                          thresholds.a.label),
              {row.over},
              cost_axis(thresholds.by)};
  if (const ThresholdPoint* crossover = row.crossover()) {
    const std::string place = row.over + "=" + crossover_text(row);
    blank.title = fmt::format("{} beats {} from {}", thresholds.b.label, thresholds.a.label, place);
    blank.uprights = {{place, crossover->position()}};
  }
  return blank;
}

}  // namespace

std::vector<Figure> threshold_figures(const Thresholds& thresholds) {
  std::vector<Figure> figures;
  for (const ThresholdRow& row : thresholds.rows) {
    Curves curves;
    for (const auto& [rival, cost] : {std::pair{&thresholds.a, &ThresholdPoint::a},
                                      std::pair{&thresholds.b, &ThresholdPoint::b}}) {
      for (const ThresholdPoint& point : row.points) {
        if (const std::optional<double>& known = point.*cost) {
          curves.add({rival->label},
                     {point.position(), *known, std::nullopt, format_cost(*known, thresholds.by)});
        } else if (point.winner == Winner::failed) {
          curves.add({rival->label}, {.x = point.position(), .failed = true});
        }
      }
    }
    append(figures_of(curves.charts(blank_for(row, thresholds)), row_subtitle(row, thresholds)),
           figures);
  }
  return figures;
}

}  // namespace bench::render
