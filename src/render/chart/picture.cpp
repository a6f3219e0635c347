#include "render/chart/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "render/chart/marks.hpp"
#include "text/unicode.hpp"
#include "text/wrap.hpp"

namespace bench::render {
namespace {

// In pixels.
constexpr double kFigureWidth = 760;
constexpr double kFigureIndent = 24;
constexpr double kPlotHeight = 324;
constexpr double kTextPitch = 18;

Markup moved(double left, double top, const Markup& content) {
  return tag(fmt::format("g transform='translate({:.1f} {:.1f})'", left, top), content);
}

// A figure as it is drawn, from the top down.
class Panel {
 public:
  explicit Panel(const Figure& figure) {
    std::visit(
        [&](const auto& chart) {
          add_text(chart.title, 84, "font-weight='bold' font-size='13'");
          add_text(figure.subtitle, 104, "fill='#565e68'");
          add_body(chart);
        },
        figure.chart);
    height_ += kTextPitch;
  }

  [[nodiscard]] const Markup& svg() const { return svg_; }
  [[nodiscard]] double height() const { return height_; }

 private:
  void add(const Markup& content, double height) {
    svg_ += moved(0, height_, content);
    height_ += height;
  }

  void add_text(const std::string& text, std::size_t letters_a_line, const char* attributes) {
    if (text.empty()) return;
    for (const std::string& line : fit_lines(text, letters_a_line, 3))
      add(svg_text(kFigureIndent, 13, line, attributes), kTextPitch);
  }

  void add_legend(const Chart& chart) {
    constexpr std::size_t kLongestLabel = 80;
    Markup line;
    double left = kFigureIndent;
    for (const Series* series : legend_of(chart)) {
      const std::string label = shorten(series->label, kLongestLabel);
      const double width = 46 + pixel_width(label);
      if (left + width > kFigureWidth && !line.empty()) {
        add(std::exchange(line, {}), kTextPitch);
        left = kFigureIndent;
      }
      line += moved(left, 6, svg_key(*series) + svg_text(37, 10, label));
      left += width;
    }
    if (!line.empty()) add(line, kTextPitch);
  }

  void add_body(const Chart& chart) {
    add_legend(chart);
    add(moved(8, 0, svg_plot(chart, kFigureWidth - 8, kPlotHeight)), kPlotHeight);
  }

  void add_body(const BarChart& chart) {
    height_ += 8;
    add(svg_bars(chart, kFigureWidth), height_of(chart));
  }

  Markup svg_;
  double height_ = 10;
};

}  // namespace

std::vector<Figure> figures_of(std::vector<Chart> charts, const std::string& subtitle) {
  std::vector<Figure> figures;
  figures.reserve(charts.size());
  for (Chart& chart : charts) figures.push_back({std::move(chart), subtitle});
  return figures;
}

Picture lay_out(std::span<const Figure> figures) {
  const std::size_t columns = figures.size() > 3 ? 2 : 1;
  // Text that lies over lines gets a white outline.
  Markup svg =
      tag("style",
          Markup::trusted(".over { paint-order: stroke; stroke: white; stroke-width: 4 }")) +
      tag("rect width='100%' height='100%' fill='white'");
  double top = 0;
  double bottom = 0;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const Panel panel(figures[i]);
    if (i % columns == 0) top = bottom;
    svg += moved(kFigureWidth * static_cast<double>(i % columns), top, panel.svg());
    bottom = std::max(bottom, std::ceil(top + panel.height()));
  }
  const double width = kFigureWidth * static_cast<double>(columns);
  const std::string opening = fmt::format(
      "svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12' color='#222' fill='#222'",
      width, bottom);
  return {tag(opening, svg).str() + "\n", width, bottom};
}

}  // namespace bench::render
