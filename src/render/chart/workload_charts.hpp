// The charts of their own metrics that workloads describe with a `ChartSpec`.
#pragma once

#include <string>
#include <vector>

#include "analysis/report.hpp"
#include "render/chart/chart.hpp"

namespace bench::render {

struct WorkloadCharts {
  std::vector<Chart> charts{};
  std::vector<std::string> landmarks{};  ///< A sentence for each value of the spec's landmark.
};

/// There are none if the group's results lack the metric.
WorkloadCharts workload_charts(const analysis::ReportGroup& group, const ChartSpec& spec);

}  // namespace bench::render
