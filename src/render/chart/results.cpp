#include "render/chart/results.hpp"

#include <algorithm>
#include <set>

#include "model/append.hpp"
#include "render/chart/costs.hpp"
#include "render/chart/roofline.hpp"
#include "render/chart/workload_charts.hpp"

namespace bench::render {
namespace {

// "matmul: m=64 n=64 · cpu: AMD EPYC"
std::string group_subtitle(const analysis::ReportGroup& group) {
  std::set<std::string> devices;
  for (const Result& result : group.results)
    devices.insert(" · " + result.spec.device.id + ": " + result.spec.device.name);
  std::string text = group.labels.title();
  for (const std::string& device : devices) text += device;
  return text;
}

// A long list of bars is cut into several charts.
void add_bars(const BarChart& whole, const std::string& subtitle, std::vector<Figure>& figures) {
  constexpr std::ptrdiff_t kMostBars = 30;
  for (auto first = whole.bars.begin(); first != whole.bars.end();) {
    const auto last = first + std::min(kMostBars, whole.bars.end() - first);
    figures.push_back({BarChart{whole.title, whole.axis, {first, last}}, subtitle});
    first = last;
  }
}

void add_group(const analysis::ReportGroup& group, std::vector<Figure>& figures) {
  const std::string subtitle = group_subtitle(group);
  const std::size_t before = figures.size();
  for (const ChartSpec& spec : group.charts)
    append(figures_of(workload_charts(group, spec).charts, subtitle), figures);
  // One bar would add nothing to a picture of something else.
  const bool wants_bars = group.results.size() > 1 || figures.size() == before;
  for (const Measure& measure : {time_measure(group), energy_measure()}) {
    const auto has_point = [&](const Result& result) {
      return measure.point_of(result).has_value();
    };
    if (std::ranges::none_of(group.results, has_point)) continue;
    std::vector<std::vector<Chart>> sweeps = sweep_charts(group, measure);
    for (std::vector<Chart>& charts : sweeps)
      append(figures_of(std::move(charts), subtitle), figures);
    if (sweeps.empty() && wants_bars) add_bars(bars_of(group, measure), subtitle, figures);
  }
}

}  // namespace

std::vector<Figure> result_figures(const analysis::Report& report) {
  std::vector<Figure> figures;
  for (const analysis::ReportGroup& group : report.groups) add_group(group, figures);
  std::vector<Chart> rooflines = roofline_charts(rooflines_of(report));
  for (Chart& chart : rooflines) chart.title.insert(0, "Roofline of ");
  append(figures_of(std::move(rooflines),
                    report.groups.size() == 1 ? group_subtitle(report.groups.front()) : ""),
         figures);
  return figures;
}

}  // namespace bench::render
