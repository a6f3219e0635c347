// The checks of `bench health`, with each device's rate and temperature under its load.
#include "render/table/health.hpp"

#include "render/html/parts.hpp"
#include "render/html/sections.hpp"

namespace bench::render::html {
namespace {

std::vector<Chart> load_charts(const DeviceHealth& device) {
  Series rate;
  Series temperature;
  for (const LoadInterval& interval : device.load) {
    const double middle_s = interval.start_s + interval.length_s / 2;
    if (interval.length_s > 0) rate.points.push_back({middle_s, interval.runs / interval.length_s});
    if (interval.temperature_c) temperature.points.push_back({middle_s, *interval.temperature_c});
  }
  const Axis time{"time under load (s)", "", Axis::Spacing::from_zero};
  std::vector<Chart> charts{
      {"Throughput", time, {"runs a second", "", Axis::Spacing::from_zero}, {rate}},
      {"Temperature", time, {"temperature (°C)"}, {temperature}}};
  std::erase_if(charts, [](const Chart& chart) { return chart.series.front().points.size() < 2; });
  return charts;
}

}  // namespace

Markup health_section(const analysis::Report& report) {
  Markup html;
  for (const analysis::ReportFile& source : report.sources) {
    if (!source.health) continue;
    const std::vector<DeviceHealth>& devices = source.health->devices;
    html += rows(devices.size(), [&](std::size_t i) {
      const DeviceHealth& device = devices[i];
      const std::string verdict = health_verdict({{device}});
      return heading(device.id, device.name + " · on " + device.host + " · " + source.path) +
             tag("p", device.findings().empty() ? Markup(verdict) : alert(verdict)) +
             table(health_table(device)) + figures(load_charts(device));
    });
  }
  return html;
}

}  // namespace bench::render::html
