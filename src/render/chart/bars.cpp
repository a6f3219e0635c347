#include "render/chart/bars.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "render/chart/marks.hpp"
#include "text/unicode.hpp"

namespace bench::render {
namespace {

// In pixels.
constexpr double kBarPitch = 26;
constexpr double kBarThickness = 16;
constexpr double kBarAxisHeight = 44;

constexpr std::size_t kLongestBarLabel = 52;

Markup svg_bar(const BarChart::Bar& bar, const Scale& scale, double middle) {
  const double left = scale.place(0);
  double right = left;
  Markup svg =
      svg_text(left - 8, middle + 4, shorten(bar.label, kLongestBarLabel), "text-anchor='end'");
  if (bar.value) {
    right = scale.place(*bar.value);
    svg += svg_in_colour(
        bar.palette_index,
        tag(fmt::format("rect class='bar' x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{}'", left,
                        middle - kBarThickness / 2, std::max(right - left, 1.0), kBarThickness)));
  }
  if (bar.interval) {
    right = std::max(right, scale.place(bar.interval->high));
    svg += svg_path(fmt::format("M{:.1f} {:.1f}v6m0-3H{:.1f}m0-3v6", scale.place(bar.interval->low),
                                middle - 3, scale.place(bar.interval->high)),
                    "class='intervals'");
  }
  return svg + svg_text(right + 6, middle + 4, bar.text);
}

}  // namespace

double height_of(const BarChart& chart) {
  return kBarPitch * static_cast<double>(chart.bars.size()) + kBarAxisHeight;
}

Markup svg_bars(const BarChart& chart, double width) {
  double label_width = 0;
  double text_room = 0;
  std::vector<double> values;
  for (const BarChart::Bar& bar : chart.bars) {
    label_width = std::max(label_width, pixel_width(shorten(bar.label, kLongestBarLabel)));
    text_room = std::max(text_room, pixel_width(bar.text));
    if (bar.value) values.push_back(*bar.value);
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
  for (std::size_t i = 0; i < chart.bars.size(); ++i)
    svg += svg_bar(chart.bars[i], scale, kBarPitch * (static_cast<double>(i) + 0.5));
  return svg;
}

}  // namespace bench::render
