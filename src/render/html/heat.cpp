// Heating curves, each run on a chart of its own.
#include "render/table/heat.hpp"
#include "render/chart/heat.hpp"
#include "render/html/parts.hpp"
#include "render/html/sections.hpp"

namespace bench::render::html {
namespace {

Markup heat_run(const HeatRun& run) {
  std::vector<Chart> charts = heat_charts({run}, "");
  charts.front().title = "Temperature";
  charts.front().series.front().palette_index = 0;
  Series power;
  for (const HeatSample& sample : run.samples) {
    if (sample.power_w) power.points.push_back({sample.time_s, *sample.power_w});
  }
  if (!power.points.empty())
    charts.push_back(
        {"Power", charts.front().x, {"power", "W", Axis::Spacing::from_zero}, {power}});

  std::vector<std::string> remarks = heat_remarks(run);
  if (run.log_columns) remarks.push_back(log_columns_account(*run.log_columns));
  if (run.settled == false)
    remarks.emplace_back("The temperature had not settled before the load.");
  return note(heat_account(run)) + figures(charts) + table(heat_fits(run)) + notes(remarks);
}

}  // namespace

Markup heat_section(const analysis::Report& report) {
  Markup html;
  for (const analysis::ReportFile& source : report.sources) {
    std::vector<HeatRun> names;
    names.reserve(source.heat.size());
    for (const HeatRun& run : source.heat) names.push_back({run.subject()});
    html += rows(source.heat.size(), [&](std::size_t i) {
      return heading(heat_run_name(source.heat[i], names, "Log"),
                     source.load + (source.load.empty() ? "" : " · ") + source.path) +
             heat_run(source.heat[i]);
    });
  }
  return html;
}

}  // namespace bench::render::html
