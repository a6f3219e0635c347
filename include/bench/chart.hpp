#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bench {

/// A chart of one of a workload's metrics, which `bench report` draws in a section of its own.
///
///     ChartSpec{.name = "fill",
///               .title = "Fill-in",
///               .x = {.source = "rows", .label = "rows"},
///               .y = {.source = "factor_bytes", .label = "size", .unit = "B"},
///               .curves = {"ordering"}}
struct ChartSpec {
  struct Axis {
    std::string source{};
    std::string label{};

    /// Values are shown with it and an SI prefix. "%" shows a fraction as a percentage.
    std::string unit{};
  };

  /// A metric that is a value on the x axis. The report states it under the chart, after the name
  /// of the curve and `phrase`: "coo breaks even with dense at a density of 4.0%."
  struct Landmark {
    std::string metric;
    std::string phrase;
  };

  std::string name;  ///< Identifies the section, as in "report.html#fill".
  std::string title;
  std::string guide{};  ///< A sentence on how to read it.

  /// The source is a parameter, and the chart is drawn if that is swept. With no source, the metric
  /// must be a list, which is drawn against the index of each value.
  Axis x;
  Axis y;  ///< The source is the metric.

  /// Each combination of these parameters gets a curve. Add "device" or "impl" if the metric
  /// depends on them, since only the first result for each point is drawn.
  std::vector<std::string> curves{};

  std::optional<Landmark> landmark{};
};

}  // namespace bench
