#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "render/chart/markup.hpp"
#include "render/chart/scale.hpp"

namespace bench::render {

struct Series {
  enum class Style {
    dots,  ///< For a great many samples.
    line,
    dashes,
    markers,
    marked_line,
    guide,  ///< A thin labelled line. A higher `palette_index` moves the label to the left.
  };
  struct Point {
    double x = 0;
    double y = 0;
    std::optional<Interval> y_interval{};  ///< This and the tooltip are shown with markers.
    std::string tooltip{};
    bool failed = false;  ///< The case has no `y`, and the line is broken here.
  };

  std::string label;
  Style style = Style::line;
  std::size_t palette_index = 0;  ///< See marks.hpp.
  std::vector<Point> points{};
};

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series{};
  std::vector<std::pair<std::string, double>> levels{};    ///< Named lines across it.
  std::vector<std::pair<std::string, double>> uprights{};  ///< Named lines from top to bottom.
};

/// The values that its y axis must cover.
std::vector<double> heights_in(const Chart& chart);

/// The axes and the series, in a box of this size, without the title and the legend.
Markup svg_plot(const Chart& chart, double width, double height);

/// The series for the legend: the first with each label.
std::vector<const Series*> legend_of(const Chart& chart);

/// A sample of a series, 32 wide and 12 high.
Markup svg_key(const Series& series);

}  // namespace bench::render
