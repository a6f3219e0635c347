#include "render/chart/history.hpp"

#include <algorithm>

#include "model/append.hpp"
#include "model/identity.hpp"
#include "render/table/history.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

// Entries of the palette. A rise has a triangle that points up, and a fall one that points down.
constexpr std::size_t kRunLook = 0;
constexpr std::size_t kRiseLook = 1;
constexpr std::size_t kLevelLook = 2;
constexpr std::size_t kUnconfirmedLook = 4;
constexpr std::size_t kFallLook = 5;

// Runs are numbered from 1.
double run_number(const Trend& trend, std::size_t index) {
  return static_cast<double>(trend.runs[index] + 1);
}

Series run_markers(const Trend& trend, const History& history) {
  constexpr std::size_t kMostMarkers = 60;  // More would hide each other, so they become dots.
  const bool few = trend.values.size() <= kMostMarkers;
  Series series{"run", few ? Series::Style::markers : Series::Style::dots, kRunLook};
  for (std::size_t i = 0; i < trend.values.size(); ++i) {
    series.points.push_back({run_number(trend, i), trend.values[i], std::nullopt,
                             run_name(history.runs[trend.runs[i]]) + ": " +
                                 format_cost(trend.values[i], history.rules.by)});
  }
  return series;
}

// It changes level halfway between the runs on either side of a step.
Series level_line(const Trend& trend) {
  const double first =
      trend.steps.empty() ? summarise(trend.values).median : trend.steps.front().before;
  Series line{"level", Series::Style::line, kLevelLook, {{run_number(trend, 0), first}}};
  for (const Step& step : trend.steps) {
    const double between = (run_number(trend, step.first - 1) + run_number(trend, step.first)) / 2;
    line.points.push_back({between, step.before});
    line.points.push_back({between, step.after});
  }
  line.points.push_back({run_number(trend, trend.runs.size() - 1), line.points.back().y});
  return line;
}

Series step_marker(const TrendStep& found, const std::string& label, std::size_t look) {
  const std::string tooltip =
      format_change(found.step.ratio) + " from " + run_name(found.first_after);
  return {label,
          Series::Style::markers,
          look,
          {{run_number(found.trend, found.step.first), found.step.after, std::nullopt, tooltip}}};
}

Chart trend_chart(const Trend& trend, const History& history, const std::string& title) {
  Chart chart{title, {"run"}, cost_axis(history.rules.by), {run_markers(trend, history)}};
  chart.x.covers = {0, static_cast<double>(std::max(history.runs.size(), kShortestSeries))};
  if (spacing_for(trend.values) == Axis::Spacing::log) chart.y.spacing = Axis::Spacing::log;
  // Without room for a step that would count, the noise of a steady case would look alarming.
  const double middle = summarise(trend.values).median;
  chart.y.covers = {middle / (1 + history.rules.tolerance), middle * (1 + history.rules.tolerance)};

  if (!trend.is_too_short()) chart.series.push_back(level_line(trend));
  for (const Step& step : trend.steps) {
    const TrendStep found = history.locate(trend, step);
    const HistoryRun& run = found.first_after;
    const std::string name =
        run.context.label.empty() ? run.file.substr(run.file.rfind('/') + 1) : run.context.label;
    chart.series.push_back(step_marker(found, format_change(step.ratio) + " at " + name,
                                       step.ratio > 1 ? kRiseLook : kFallLook));
  }
  if (trend.unconfirmed) {
    chart.series.push_back(step_marker(history.locate(trend, *trend.unconfirmed),
                                       format_change(trend.unconfirmed->ratio) + ", unconfirmed",
                                       kUnconfirmedLook));
  }
  return chart;
}

bool has_changed(const Trend& trend) { return !trend.steps.empty() || trend.unconfirmed; }

}  // namespace

std::vector<Figure> trend_figures(const History& history) {
  const std::vector<std::string> names = trend_names(history);
  std::vector<Figure> changed;
  std::vector<Figure> steady;
  for (std::size_t i = 0; i < history.trends.size(); ++i) {
    const Trend& trend = history.trends[i];
    if (trend.values.empty()) continue;
    (has_changed(trend) ? changed : steady)
        .push_back({trend_chart(trend, history, names[i] + (trend.checked ? "" : " · unchecked")),
                    full_name(trend.spec) + " · " + trend.machine});
  }
  append(std::move(steady), changed);
  return changed;
}

std::size_t count_changed_trends(const History& history) {
  return std::ranges::count_if(history.trends, has_changed);
}

}  // namespace bench::render
