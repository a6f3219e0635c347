#include "render/chart/roofline.hpp"

#include <algorithm>

#include "render/chart/marks.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

bool has_roofline(const Result& result) {
  const std::optional<Ceilings>& ceilings = result.spec.device.ceilings;
  if (!ceilings || !(*ceilings)[ceilings->memory()] || !(*ceilings)[Ceiling::fp32]) return false;
  return result.work.bytes > 0 && result.rate(result.work.flops).value_or(0) > 0;
}

Roofline& roofline_for(const DeviceInfo& device, const analysis::ReportGroup& group,
                       std::vector<Roofline>& rooflines) {
  bool measured_before = false;
  for (Roofline& other : rooflines) {
    if (other.device->id != device.id) continue;
    if (other.device->ceilings->known == device.ceilings->known) return other;
    measured_before = true;
  }
  const std::optional<int> threads = device.ceilings->threads;
  std::string name = device.id + (threads ? " on " + format_count(*threads, "thread") : "");
  if (measured_before && !group.paths.empty()) name += " (" + join(group.paths, ", ") + ")";
  return rooflines.emplace_back(Roofline{&device, name});
}

// Each arithmetic ceiling starts where it meets the sloping line of memory bandwidth.
void add_roofs(const Ceilings& ceilings, Chart& chart) {
  const double bandwidth = *ceilings[ceilings.memory()];
  double highest = 0;
  for (const auto& roof : kRoofs) highest = std::max(highest, ceilings[roof.first].value_or(0));
  const double lowest =
      std::min(*ceilings[Ceiling::fp32], ceilings[Ceiling::fp64].value_or(highest));
  Interval across{lowest / bandwidth / 10, 30 * highest / bandwidth};
  for (const Series& series : chart.series) {
    for (const Series::Point& point : series.points)
      across = {std::min(across.low, point.x), std::max(across.high, point.x)};
  }
  const Series slope{"",
                     Series::Style::guide,
                     0,
                     {{across.low, across.low * bandwidth}, {highest / bandwidth, highest}}};
  std::vector<Series> guides{slope};
  for (const auto& [ceiling, name] : kRoofs) {
    const std::optional<double> rate = ceilings[ceiling];
    // TF32 lies close under BF16, and FP64 may lie close to FP32.
    const std::size_t aside = ceiling == Ceiling::tf32 || ceiling == Ceiling::fp64 ? 1 : 0;
    if (rate)
      guides.push_back(
          {name, Series::Style::guide, aside, {{*rate / bandwidth, *rate}, {across.high, *rate}}});
  }
  chart.series.insert(chart.series.begin(), guides.begin(), guides.end());
}

// Two series that would share a colour get separate charts.
void add_charts(const Roofline& roofline, std::vector<Chart>& charts) {
  for (const auto& [subject, all] : roofline.series) {
    std::map<std::size_t, std::vector<Series>> sets;
    for (const auto& [palette_index, series] : all)
      sets[palette_index / kPaletteSize].push_back(series);
    for (const auto& set : sets) {
      charts.push_back({roofline.name + ", " + subject,
                        {"FLOP a byte", "", Axis::Spacing::log},
                        {"arithmetic", "FLOP/s", Axis::Spacing::log},
                        set.second});
      add_roofs(*roofline.device->ceilings, charts.back());
    }
  }
}

}  // namespace

std::vector<Roofline> rooflines_of(const analysis::Report& report) {
  const bool has_one_workload = std::ranges::all_of(report.groups, [&](const auto& group) {
    return group.results.front().spec.workload ==
           report.groups.front().results.front().spec.workload;
  });
  std::map<std::string, std::size_t> palette_indices;  // A label keeps its colour on every chart.
  std::vector<Roofline> rooflines;
  for (const analysis::ReportGroup& group : report.groups) {
    for (const Result& result : group.results) {
      if (!has_roofline(result)) continue;
      const CaseSpec& spec = result.spec;
      const double rate = *result.rate(result.work.flops);
      const std::string& subject = has_one_workload ? spec.workload : spec.impl.name;
      const std::string& label = has_one_workload ? spec.impl.name : spec.workload;
      const std::size_t look =
          palette_indices.try_emplace(label, palette_indices.size()).first->second;
      roofline_for(spec.device, group, rooflines)
          .series[subject]
          .try_emplace(look, Series{label, Series::Style::markers, look})
          .first->second.points.push_back(
              {result.work.flops / result.work.bytes, rate, std::nullopt,
               group.labels.name(spec) + ": " + format_scaled(rate, "FLOP/s")});
    }
  }
  return rooflines;
}

std::vector<Chart> roofline_charts(const std::vector<Roofline>& rooflines) {
  std::vector<Chart> charts;
  for (const Roofline& roofline : rooflines) add_charts(roofline, charts);
  return charts;
}

}  // namespace bench::render
