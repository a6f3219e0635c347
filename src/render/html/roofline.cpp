// Each case under the ceilings of its device.
#include <algorithm>
#include <map>

#include "render/chart/marks.hpp"
#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

constexpr std::array kRoofs{std::pair{Ceiling::fp64, "FP64"}, std::pair{Ceiling::fp32, "FP32"},
                            std::pair{Ceiling::tf32, "TF32"}, std::pair{Ceiling::bf16, "BF16"}};

// The cases that one measurement of one device applies to.
struct Roofline {
  const DeviceInfo* device;
  std::string name;
  std::map<std::string, std::map<std::string, std::vector<Series::Point>>> by_workload{};
};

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

std::vector<Roofline> rooflines_of(const analysis::Report& report) {
  std::vector<Roofline> rooflines;
  for (const analysis::ReportGroup& group : report.groups) {
    for (const Result& result : group.results) {
      if (!has_roofline(result)) continue;
      const CaseSpec& spec = result.spec;
      const double rate = *result.rate(result.work.flops);
      roofline_for(spec.device, group, rooflines)
          .by_workload[spec.impl.name][spec.workload]
          .push_back({result.work.flops / result.work.bytes, rate, std::nullopt,
                      group.labels.name(spec) + ": " + format_scaled(rate, "FLOP/s")});
    }
  }
  return rooflines;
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

// A workload keeps its colour on every chart. Two that would share a colour get separate charts.
void add_charts(const Roofline& roofline, std::map<std::string, std::size_t>& palette_indices,
                std::vector<Chart>& charts) {
  for (const auto& [impl, workloads] : roofline.by_workload) {
    std::map<std::size_t, std::vector<Series>> sets;
    for (const auto& [workload, points] : workloads) {
      const std::size_t palette_index =
          palette_indices.try_emplace(workload, palette_indices.size()).first->second;
      sets[palette_index / kPaletteSize].push_back(
          {workload, Series::Style::markers, palette_index, points});
    }
    for (const auto& set : sets) {
      charts.push_back({roofline.name + ", " + impl,
                        {"FLOP a byte", "", Axis::Spacing::log},
                        {"arithmetic", "FLOP/s", Axis::Spacing::log},
                        set.second});
      add_roofs(*roofline.device->ceilings, charts.back());
    }
  }
}

Markup ceilings_table(const std::vector<Roofline>& rooflines) {
  Grid grid{{{"ceilings of"}, {"memory", true}}, {}};
  for (const auto& roof : kRoofs) grid.columns.push_back({roof.second, true});
  for (const Roofline& roofline : rooflines) {
    const Ceilings& ceilings = *roofline.device->ceilings;
    Row& cells = grid.rows.emplace_back(
        Row{roofline.name, format_scaled(*ceilings[ceilings.memory()], "B/s")});
    for (const auto& roof : kRoofs)
      cells.push_back(ceilings[roof.first] ? format_scaled(*ceilings[roof.first], "FLOP/s") : "");
  }
  grid.drop_empty_columns();
  return table(grid);
}

}  // namespace

Markup roofline_section(const analysis::Report& report) {
  const std::vector<Roofline> rooflines = rooflines_of(report);
  std::map<std::string, std::size_t> palette_indices;
  std::vector<Chart> charts;
  for (const Roofline& roofline : rooflines) add_charts(roofline, palette_indices, charts);
  return figures(charts) + ceilings_table(rooflines);
}

Markup bound_part(const analysis::ReportGroup& group) {
  std::vector<const Result*> bounded;
  std::vector<double> shares{1};
  for (const Result& result : group.results) {
    if (!result.bound) continue;
    bounded.push_back(&result);
    shares.push_back(result.bound->share);
  }
  const DotPlot plot({"", "%", Axis::Spacing::from_zero}, shares);
  const auto row_at = [&](std::size_t i) {
    const Bound& bound = *bounded[i]->bound;
    return row(group.labels.differences(bounded[i]->spec), plot.dot(bound.share, std::nullopt, 0),
               tag("b", format_percent(bound.share)) + (", bound by " + name_of(bound.by)) +
                   (bound.fits_cache && bound.by == Limit::memory ? " (fits the cache)" : ""));
  };
  return rows(bounded.size(), row_at, plot.axis_row("share of its limit"));
}

}  // namespace bench::render::html
