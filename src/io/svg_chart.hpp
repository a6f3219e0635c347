#pragma once

#include <string>
#include <utility>
#include <vector>

namespace bench::io {

struct Series {
  enum class Style { dots, line, dashes };
  struct Point {
    double x = 0;
    double y = 0;
  };

  std::string label;  ///< The legend has each that is not empty, once.
  Style style = Style::line;
  std::size_t colour = 0;  ///< Of a palette that the colour-blind can tell apart, which repeats.
  std::vector<Point> points;
};

struct Chart {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
  std::vector<std::pair<std::string, double>> levels;  ///< Named lines across it.
};

/// An SVG file with the charts one above another.
std::string svg_charts(const std::vector<Chart>& charts);

}  // namespace bench::io
