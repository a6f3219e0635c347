// Charts as a file of their own, outside the report.
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "render/chart/bars.hpp"
#include "render/chart/chart.hpp"

namespace bench::render {

/// A chart with the line that goes under its title, which says what all its points share.
struct Figure {
  std::variant<Chart, BarChart> chart;
  std::string subtitle{};
};

std::vector<Figure> figures_of(std::vector<Chart> charts, const std::string& subtitle = "");

/// An SVG document, and its size in pixels.
struct Picture {
  std::string svg;
  double width = 0;
  double height = 0;
};

/// Puts the figures one above another on a white page, or in two columns if there are many.
Picture lay_out(std::span<const Figure> figures);

}  // namespace bench::render
