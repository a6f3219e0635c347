#include "render/chart/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "render/chart/marks.hpp"

namespace bench::render {
namespace {

using Style = Series::Style;

constexpr double kLineHeight = 14;  // In pixels.

bool has_markers(const Series& series) {
  return series.style == Style::markers || series.style == Style::marked_line;
}

std::string stroke_of(const Series& series) {
  if (series.style == Style::dots) return "stroke-width='4' stroke-linecap='round' opacity='0.6'";
  if (series.style == Style::guide) return "stroke-width='1.2' opacity='0.75'";
  const char* dashes = series.style == Style::line     ? "none"
                       : series.style == Style::dashes ? "6 3"
                                                       : svg_dashes(series.palette_index);
  return fmt::format("stroke-width='1.8' stroke-linejoin='round' stroke-dasharray='{}'", dashes);
}

struct Placed {
  double left = 0;
  double top = 0;
  const Series::Point* point = nullptr;
  bool starts_line = false;
};

// Dots that fall on one pixel are drawn once, which bounds the size of the file.
std::string dot_steps(const std::vector<Placed>& points) {
  std::string steps;
  std::set<std::pair<long, long>> dotted;
  for (const Placed& at : points) {
    if (dotted.emplace(std::lround(at.left), std::lround(at.top)).second)
      steps += fmt::format("M{:.1f} {:.1f}h.1", at.left, at.top);
  }
  return steps;
}

// To bound the size of the file, only the highest and lowest point in each pixel column are joined.
std::string line_steps(const std::vector<Placed>& points) {
  std::string steps;
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first, points.end(), [&](const Placed& at) {
      return std::abs(at.left - first->left) >= 1;
    });
    const auto [highest, lowest] = std::ranges::minmax_element(first, end, {}, &Placed::top);
    bool lifts_pen = std::ranges::any_of(first, end, &Placed::starts_line);
    for (const auto at : std::set{highest, lowest})
      steps += fmt::format("{}{:.1f} {:.1f}", std::exchange(lifts_pen, false) ? 'M' : 'L', at->left,
                           at->top);
    first = end;
  }
  return steps;
}

Markup markers_of(const Series& series, const std::vector<Placed>& points, const Scale& y) {
  constexpr double kLeastGap = 9;  // Closer markers would hide their own line.
  std::string whiskers;
  Markup markers;
  double last_left = -kLeastGap;
  std::set<std::pair<long, long>> taken;
  for (const Placed& at : points) {
    if (const std::optional<Interval>& interval = at.point->y_interval) {
      whiskers += svg_segment(at.left, y.place(interval->low), at.left, y.place(interval->high));
      for (const double end : {interval->low, interval->high}) {
        if (y.reaches(end)) whiskers += fmt::format("M{:.1f} {:.1f}h6", at.left - 3, y.place(end));
      }
    }
    if (series.style == Style::marked_line && at.left - last_left < kLeastGap) continue;
    if (!taken.emplace(std::lround(at.left / 2), std::lround(at.top / 2)).second) continue;
    last_left = at.left;
    markers += svg_marker(series.palette_index, at.left, at.top, at.point->tooltip);
  }
  return svg_path(whiskers, "class='intervals'") + markers;
}

Markup draw_series(const Series& series, const Scale& x, const Scale& y) {
  std::vector<Placed> points;
  bool starts_line = true;
  for (const Series::Point& point : series.points) {
    starts_line = starts_line || point.failed;
    if (!point.failed && x.can_show(point.x) && y.can_show(point.y))
      points.push_back(
          {x.place(point.x), y.place(point.y), &point, std::exchange(starts_line, false)});
  }
  if (points.empty()) return {};
  Markup svg;
  if (series.style != Style::markers)
    svg = svg_path(series.style == Style::dots ? dot_steps(points) : line_steps(points),
                   stroke_of(series));
  if (series.style == Style::guide) {
    const double left =
        points.back().left - 6 * kLetterWidth * static_cast<double>(series.palette_index);
    return svg +
           svg_text(left, points.back().top + 4, series.label, "class='over' text-anchor='end'");
  }
  if (has_markers(series)) svg += markers_of(series, points, y);
  return svg_in_colour(series.palette_index, svg);
}

std::vector<double> xs_of(const Chart& chart) {
  std::vector<double> xs;
  for (const Series& series : chart.series) {
    for (const Series::Point& point : series.points) xs.push_back(point.x);
  }
  return xs;
}

double widest_tick(const Scale& scale) {
  double widest = 0;
  for (const Scale::Tick& tick : scale.ticks()) widest = std::max(widest, pixel_width(tick.text));
  return widest;
}

}  // namespace

std::vector<double> heights_in(const Chart& chart) {
  constexpr double kFurthest = 2;  // A wider interval runs off the chart, and does not squash it.
  std::vector<double> ys;
  for (const Series& series : chart.series) {
    for (const Series::Point& point : series.points) {
      if (point.failed) continue;
      ys.push_back(point.y);
      if (!point.y_interval) continue;
      ys.push_back(std::max(point.y_interval->low, point.y / kFurthest));
      ys.push_back(std::min(point.y_interval->high, point.y * kFurthest));
    }
  }
  for (const auto& level : chart.levels) ys.push_back(level.second);
  return ys;
}

Markup svg_plot(const Chart& chart, double width, double height) {
  const double top = kLineHeight;
  const double bottom = height - 3 * kLineHeight;
  const Scale y(chart.y, heights_in(chart), {bottom, top}, static_cast<int>(height / 36));
  const double left = std::min(2 * kLineHeight + widest_tick(y), width / 3);
  const double right = width - 24;
  const Scale x(chart.x, xs_of(chart), {left, right}, static_cast<int>(width / 64));

  const std::string middle = "text-anchor='middle'";
  std::string grid;
  Markup svg;
  double free_from = 0;
  for (const Scale::Tick& tick : x.ticks()) {
    grid += svg_segment(tick.place, top, tick.place, bottom);
    const double reach = widest_tick(x) / 2 + 3;
    if (tick.place - reach < free_from) continue;
    free_from = tick.place + reach;
    svg += svg_text(tick.place, bottom + 18, tick.text, middle);
  }
  for (const Scale::Tick& tick : y.ticks()) {
    grid += svg_segment(left, tick.place, right, tick.place);
    svg += svg_text(left - 7, tick.place + 4, tick.text, "text-anchor='end'");
  }
  svg += svg_path(grid, "opacity='0.13'") +
         svg_path(fmt::format("M{:.1f} {:.1f}V{:.1f}H{:.1f}", left, top, bottom, right),
                  "opacity='0.45'") +
         svg_text((left + right) / 2, height - 5, chart.x.title(), middle) +
         svg_text(-(top + bottom) / 2, 13, chart.y.title(), middle + " transform='rotate(-90)'");
  Markup on_top;  // Lines and dots would hide markers.
  for (const Series& series : chart.series)
    (series.style == Style::markers ? on_top : svg) += draw_series(series, x, y);
  svg += on_top;
  for (const auto& [name, value] : chart.levels) {
    const double level = y.place(value);
    svg += svg_path(svg_segment(left, level, right, level), "stroke-dasharray='2 3'") +
           svg_text(right - 4, level - 4, name, "class='over' text-anchor='end'");
  }
  for (const auto& [name, value] : chart.uprights) {
    const double place = x.place(value);
    const bool has_room = place + pixel_width(name) < right;
    svg += svg_path(svg_segment(place, top, place, bottom), "stroke-dasharray='2 3'") +
           svg_text(place + (has_room ? 5 : -5), top + kLineHeight, name,
                    has_room ? "class='over'" : "class='over' text-anchor='end'");
  }
  return svg;
}

std::vector<const Series*> legend_of(const Chart& chart) {
  std::vector<const Series*> keyed;
  std::set<std::string> shown{""};
  for (const Series& series : chart.series) {
    if (series.style != Style::guide && shown.insert(series.label).second) keyed.push_back(&series);
  }
  return keyed;
}

Markup svg_key(const Series& series) {
  Markup svg;
  if (series.style != Style::markers)
    svg = svg_path(series.style == Style::dots ? "M9 6h.1M16 6h.1M23 6h.1" : "M0 6h32",
                   stroke_of(series));
  if (has_markers(series)) svg += svg_marker(series.palette_index, 16, 6);
  return svg_in_colour(series.palette_index, svg);
}

}  // namespace bench::render
