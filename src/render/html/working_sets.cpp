// The bandwidth and the latency of each device's memory, against the size of the working set.
#include <algorithm>

#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

// Sizes are shown with decimal prefixes, so powers of ten make better ticks than the sizes do.
Axis working_set_axis(const std::vector<WorkingSet>& sets) {
  const auto [least, most] = std::ranges::minmax(sets, {}, &WorkingSet::bytes);
  Axis axis{"working set",
            "B",
            Axis::Spacing::log,
            {static_cast<double>(least.bytes), static_cast<double>(most.bytes)}};
  for (const double tick : {1e5, 1e6, 1e7, 1e8}) {
    if (tick >= axis.covers.front() && tick <= axis.covers.back()) axis.ticks.push_back(tick);
  }
  return axis;
}

void add_charts(const std::vector<WorkingSet>& sets, const std::string& name,
                std::vector<Chart>& charts) {
  Series bandwidth{"", Series::Style::marked_line};
  Series latency = bandwidth;
  for (const WorkingSet& set : sets) {
    const auto bytes = static_cast<double>(set.bytes);
    const std::string size = format_scaled(bytes, "B") + ": ";
    if (const std::optional<double>& rate = set.read_bytes_per_s)
      bandwidth.points.push_back({bytes, *rate, std::nullopt, size + format_scaled(*rate, "B/s")});
    if (const std::optional<double>& time_s = set.latency_s)
      latency.points.push_back({bytes, *time_s, std::nullopt, size + format_duration(*time_s)});
  }
  const Axis across = working_set_axis(sets);
  if (!bandwidth.points.empty())
    charts.push_back(
        {"Bandwidth of " + name, across, {"read", "B/s", Axis::Spacing::log}, {bandwidth}});
  if (!latency.points.empty())
    charts.push_back(
        {"Latency of " + name, across, {"one load", "s", Axis::Spacing::log}, {latency}});
}

}  // namespace

Markup working_set_section(const analysis::Report& report) {
  struct Measurement {
    const DeviceInfo* device;
    std::string where;
  };
  std::vector<Measurement> all;
  for (const analysis::ReportFile& source : report.sources) {
    for (const RunContext& run : source.runs) {
      for (const DeviceInfo& device : run.devices) {
        if (!device.ceilings || device.ceilings->working_sets.empty()) continue;
        // A merged file repeats the measurements of the files that went into it.
        const auto is_copy = [&](const Measurement& other) {
          return other.device->ceilings->working_sets == device.ceilings->working_sets;
        };
        if (std::ranges::none_of(all, is_copy))
          all.push_back({&device, run.host.name + ", " + source.path});
      }
    }
  }
  std::vector<Chart> charts;
  for (const auto& [device, where] : all) {
    const auto id_of = [](const Measurement& other) { return other.device->id; };
    const bool is_alone = std::ranges::count(all, device->id, id_of) == 1;
    add_charts(device->ceilings->working_sets, device->id + (is_alone ? "" : " (" + where + ")"),
               charts);
  }
  return figures(charts);
}

}  // namespace bench::render::html
