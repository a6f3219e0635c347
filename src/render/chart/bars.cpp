#include "render/chart/bars.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "render/chart/marks.hpp"
#include "text/wrap.hpp"

namespace bench::render {
namespace {

// In pixels.
constexpr double kBarThickness = 16;
constexpr double kBarLabelPitch = 14;
constexpr double kBarAxisHeight = 44;

// A long label is wrapped and not cut, because its last words may be all that tells it apart.
std::vector<std::string> label_lines(const BarChart::Bar& bar) {
  constexpr std::size_t kLongestLine = 52;
  return fit_lines(bar.label, kLongestLine, 4);
}

double height_of(const BarChart::Bar& bar) {
  return 12 +
         kBarLabelPitch * static_cast<double>(std::max<std::size_t>(label_lines(bar).size(), 1));
}

Markup svg_bar(const BarChart::Bar& bar, const Scale& scale, double top) {
  const double middle = top + height_of(bar) / 2;
  const double left = scale.place(0);
  double right = left;
  Markup svg;
  double baseline = top + 3;
  for (const std::string& line : label_lines(bar))
    svg += svg_text(left - 8, baseline += kBarLabelPitch, line, "text-anchor='end'");
  if (bar.value) {
    right = scale.place(*bar.value);
    svg += svg_in_colour(
        bar.palette_index,
        tag(fmt::format("rect class='bar' x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{}'", left,
                        middle - kBarThickness / 2, std::max(right - left, 1.0), kBarThickness)));
  }
  if (bar.interval) {
    right = std::max(right, scale.place(bar.interval->high));
    const char* cap = scale.reaches(bar.interval->high) ? "m0-3v6" : "";
    svg += svg_path(fmt::format("M{:.1f} {:.1f}v6m0-3H{:.1f}{}", scale.place(bar.interval->low),
                                middle - 3, scale.place(bar.interval->high), cap),
                    "class='intervals'");
  }
  return svg + svg_text(right + 6, middle + 4, bar.text);
}

}  // namespace

double height_of(const BarChart& chart) {
  double height = kBarAxisHeight;
  for (const BarChart::Bar& bar : chart.bars) height += height_of(bar);
  return height;
}

Markup svg_bars(const BarChart& chart, double width) {
  double label_width = 0;
  double text_room = 0;
  std::vector<double> values;
  for (const BarChart::Bar& bar : chart.bars) {
    for (const std::string& line : label_lines(bar))
      label_width = std::max(label_width, pixel_width(line));
    text_room = std::max(text_room, pixel_width(bar.text));
    if (bar.value) values.push_back(*bar.value);
    if (bar.value && bar.interval) values.push_back(std::min(bar.interval->high, 2 * *bar.value));
  }
  const Interval across{label_width + 24, width - text_room - 24};
  Axis axis = chart.axis;
  axis.spacing = Axis::Spacing::from_zero;
  const Scale scale(axis, values, across, static_cast<int>((across.high - across.low) / 80));

  const double bottom = height_of(chart) - kBarAxisHeight;
  const std::string centred = "text-anchor='middle'";
  Markup svg = svg_text((across.low + across.high) / 2, bottom + 38, axis.title(), centred);
  for (const Scale::Tick& tick : scale.ticks()) {
    svg += svg_path(svg_segment(tick.place, 0, tick.place, bottom), "opacity='0.13'") +
           svg_text(tick.place, bottom + 18, tick.text, centred);
  }
  double top = 0;
  for (const BarChart::Bar& bar : chart.bars) {
    svg += svg_bar(bar, scale, top);
    top += height_of(bar);
  }
  return svg;
}

}  // namespace bench::render
