// The rooflines, with their ceilings, and how near each case comes to its limit.
#include "render/chart/roofline.hpp"

#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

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
  return figures(roofline_charts(rooflines)) + ceilings_table(rooflines);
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
