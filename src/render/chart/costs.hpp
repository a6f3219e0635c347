// The time and the energy of a group's cases, as charts.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/report.hpp"
#include "render/chart/bars.hpp"
#include "render/chart/chart.hpp"

namespace bench::render {

/// One figure that a result may have.
struct Measure {
  std::string name;  ///< For titles, as in "Time against size".
  Axis axis;

  /// It leaves `x` alone, and gives nothing for a result that lacks the figure.
  std::function<std::optional<Series::Point>(const Result&)> point_of;
};

/// The median time of a run. It is by the host's clock if the group has several devices, since only
/// that compares them fairly.
Measure time_measure(const analysis::ReportGroup& group);

Measure energy_measure();

/// The figure against each axis that the group sweeps. Each list has the charts of one axis, and
/// none is empty.
std::vector<std::vector<Chart>> sweep_charts(const analysis::ReportGroup& group,
                                             const Measure& measure);

/// A bar for each case that was run. One that failed has that word in place of its bar.
BarChart bars_of(const analysis::ReportGroup& group, const Measure& measure);

}  // namespace bench::render
