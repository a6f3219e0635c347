// Joules a run, along sweeps and case by case.
#include <set>

#include "render/chart/costs.hpp"
#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "render/table/energy.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

Markup energy_row(const Result& result, const analysis::CaseLabels& labels, const DotPlot& plot) {
  const std::optional<Consumption>& total = result.energy->total;
  std::vector<std::string> details;
  const auto domains = energy_rows(*result.energy);
  for (const auto& [name, used] : domains) {
    const bool is_all = total && domains.size() == 1;
    if (name != "total")
      details.push_back(is_all ? name : name + " " + format_energy(used.energy_j));
  }
  if (const auto above_j = total ? total->above_idle_j() : std::nullopt)
    details.push_back(format_energy(*above_j) + " above idle");
  const Markup detail = tag_if_any("div class='soft'", join(details, ", "));
  const std::string label = labels.differences(result.spec);
  const std::optional<Series::Point> point = energy_measure().point_of(result);
  if (!point) return row(label, {}, "unknown" + detail);
  return row(
      label, plot.dot(point->y, point->y_interval, 0),
      tag("b", point->tooltip) + (" at " + format_scaled(total->mean_power_w, "W")) + detail);
}

}  // namespace

Markup energy_part(const analysis::ReportGroup& group) {
  std::vector<const Result*> metered;
  std::vector<double> totals_j;
  std::set<std::string> reasons;
  for (const Result& result : group.results) {
    if (!result.energy) continue;
    metered.push_back(&result);
    if (result.energy->total) totals_j.push_back(result.energy->total->energy_j);
    for (const EnergyDomain& domain : result.energy->domains) {
      if (!domain.used) reasons.insert(domain.name + " is unknown: " + domain.reason);
    }
  }
  Markup gaps = notes({reasons.begin(), reasons.end()});
  if (totals_j.empty()) return gaps;
  const Axis axis{"energy", "J", spacing_for(totals_j)};
  const DotPlot plot(axis, totals_j);
  const auto row_at = [&](std::size_t i) { return energy_row(*metered[i], group.labels, plot); };
  return figures_by_axis(sweep_charts(group, energy_measure())) +
         rows(metered.size(), row_at, plot.axis_row(axis.title())) + gaps;
}

}  // namespace bench::render::html
