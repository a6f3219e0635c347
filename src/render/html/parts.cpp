#include "render/html/parts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "render/chart/marks.hpp"
#include "text/unicode.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

// Past these, a page is too large to open or to read.
constexpr std::size_t kMostRows = 2000;
constexpr std::size_t kMostCharts = 100;

Markup made(std::size_t from, std::size_t to, const Maker& item_at) {
  Markup html;
  for (std::size_t i = from; i < to; ++i) html += item_at(i) + Markup::trusted("\n");
  return html;
}

Markup cut_note(std::size_t count, std::size_t most) {
  if (count <= most) return {};
  return tag("p", alert(fmt::format("Only the first {} of {} are shown.", most, count)));
}

// Shows the first `open` items, and folds the rest away unless they are only a few.
Markup folded(std::size_t count, std::size_t open, std::size_t most, const Maker& item_at,
              const std::function<Markup(const Markup&)>& box) {
  if (count == 0) return {};
  if (count <= open + open / 2) return box(made(0, count, item_at));
  const std::size_t end = std::min(count, most);
  return box(made(0, open, item_at)) +
         tag("details",
             tag("summary", fmt::format("{} more", end - open)) + box(made(open, end, item_at))) +
         cut_note(count, most);
}

Markup figure(const Chart& chart) {
  constexpr int kWidth = 460;
  constexpr int kHeight = 270;
  Markup legend;
  for (const Series* series : legend_of(chart)) {
    legend += tag("span", tag("svg width='32' height='12' aria-hidden='true'", svg_key(*series)) +
                              series->label);
  }
  const std::string opening = fmt::format("svg viewBox='0 0 {} {}' role='img'", kWidth, kHeight) +
                              attribute("aria-label", chart.title);
  return tag("figure", tag("figcaption", chart.title) + tag("div class='legend'", legend) +
                           tag(opening, svg_plot(chart, kWidth, kHeight)));
}

Markup strip_line(Interval across, Interval down, const char* attributes) {
  return Markup::trusted(
      fmt::format("<line x1='{:.1f}%' x2='{:.1f}%' y1='{:g}' y2='{:g}' stroke='currentColor' {}/>",
                  across.low, across.high, down.low, down.high, attributes));
}

}  // namespace

Markup heading(const std::string& title, const std::string& detail) {
  return tag("h3", title + " " + tag_if_any("small", detail));
}

Markup note(const std::string& text) { return tag_if_any("p class='note'", text); }

Markup alert(const std::string& text) { return tag("span class='bad'", text); }

Markup notes(const std::vector<std::string>& texts) {
  return folded(
      texts.size(), 4, kMostRows, [&](std::size_t i) { return note(texts[i]); },
      [](const Markup& items) { return items; });
}

Markup cell(const Column& column, const std::string& text) {
  constexpr std::size_t kLongestUnbroken = 48;
  if (display_width(text) > kLongestUnbroken) return tag("td class='long'", text);
  return tag(column.right_aligned ? "td class='right'" : "td", text);
}

Markup table(const std::vector<Column>& columns, std::size_t rows, const Maker& cells_of) {
  constexpr std::size_t kRowsInView = 12;  // Scroll bars are often hidden.
  if (rows == 0) return {};
  Markup titles;
  for (const Column& column : columns)
    titles += tag(column.right_aligned ? "th class='right'" : "th", column.title);
  const Markup body =
      made(0, std::min(rows, kMostRows), [&](std::size_t i) { return tag("tr", cells_of(i)); });
  return tag("div class='scroll' tabindex='0'",
             tag("table", tag("thead", tag("tr", titles)) + tag("tbody", body))) +
         note(rows > kRowsInView ? format_count(rows, "row") : "") + cut_note(rows, kMostRows);
}

Markup table(const Grid& grid) {
  return table(grid.columns, grid.rows.size(), [&](std::size_t place) {
    Markup cells;
    for (std::size_t i = 0; i < grid.columns.size(); ++i)
      cells += cell(grid.columns[i], grid.rows[place][i]);
    return cells;
  });
}

Markup figures(const std::vector<Chart>& charts, std::size_t open) {
  return folded(
      charts.size(), open, kMostCharts, [&](std::size_t i) { return figure(charts[i]); },
      [](const Markup& items) { return tag("div class='figures'", items); });
}

Markup figures_by_axis(const std::vector<std::vector<Chart>>& by_axis) {
  std::vector<Chart> few;
  Markup many;
  for (const std::vector<Chart>& charts : by_axis) {
    if (charts.size() > 2) {
      many += figures(charts, 2);
    } else {
      few.insert(few.end(), charts.begin(), charts.end());
    }
  }
  return figures(few) + many;
}

Markup row(const Markup& label, const Markup& picture, const Markup& figures) {
  return tag("div class='row'", tag("div", label) + tag("div", picture) + tag("div", figures));
}

Markup rows(std::size_t count, const Maker& row_at, const Markup& top) {
  return folded(count, 8, kMostRows, row_at, [&](const Markup& items) { return top + items; });
}

Markup strip(int height, const Markup& content) {
  return tag(fmt::format("svg height='{}' aria-hidden='true'", height), content);
}

DotPlot::DotPlot(const Axis& axis, const std::vector<double>& values)
    : scale_(axis, values, {0, 100}, 5) {}

Markup DotPlot::axis_row(const std::string& label) const {
  Markup texts;
  for (const Scale::Tick& tick : scale_.ticks())
    texts +=
        tag(fmt::format("text x='{:.1f}%' y='12' text-anchor='middle'", tick.place), tick.text);
  return row(tag("span class='soft'", label), strip(16, texts), {});
}

Markup DotPlot::dot(double value, const std::optional<Interval>& interval,
                    std::size_t palette_index, const std::optional<Interval>& band) const {
  constexpr int kHeight = 24;
  constexpr Interval kMiddle{kHeight / 2.0, kHeight / 2.0};
  const auto span = [&](Interval values) {
    return Interval{scale_.place(values.low), scale_.place(values.high)};
  };
  Markup back;
  if (band) back = strip_line(span(*band), kMiddle, "stroke-width='24' opacity='.1'");
  for (const Scale::Tick& tick : scale_.ticks())
    back += strip_line({tick.place, tick.place}, {0, kHeight}, "opacity='.18'");
  Markup marks = tag(fmt::format("svg x='{:.1f}%'", scale_.place(value)),
                     svg_marker(palette_index, 0, kMiddle.low));
  if (interval) marks = strip_line(span(*interval), kMiddle, "stroke-width='2'") + marks;
  return strip(kHeight, back + svg_in_colour(palette_index, marks));
}

}  // namespace bench::render::html
