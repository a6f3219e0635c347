#pragma once

#include <optional>
#include <string>
#include <vector>

#include "render/chart/markup.hpp"
#include "render/chart/scale.hpp"

namespace bench::render {

/// Horizontal bars that start from zero, one below another.
struct BarChart {
  struct Bar {
    std::string label;
    std::string text;               ///< What is written at its end.
    std::optional<double> value{};  ///< Without one, there is only the text.
    std::optional<Interval> interval{};
    std::size_t palette_index = 0;
  };

  std::string title;
  Axis axis;
  std::vector<Bar> bars{};
};

/// The height in pixels of what `svg_bars` draws.
double height_of(const BarChart& chart);

/// The axis and the bars, without the title.
Markup svg_bars(const BarChart& chart, double width);

}  // namespace bench::render
