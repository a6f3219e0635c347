// The parts of a report. Each is empty if there is nothing for it to show.
#pragma once

#include "analysis/report.hpp"
#include "render/chart/markup.hpp"

namespace bench::render::html {

Markup machine_section(const analysis::Report& report);
Markup comparison_section(const analysis::Report& report);
Markup trend_section(const analysis::Report& report);
Markup fleet_section(const analysis::Report& report);
Markup roofline_section(const analysis::Report& report);
Markup working_set_section(const analysis::Report& report);
Markup health_section(const analysis::Report& report);
Markup heat_section(const analysis::Report& report);
Markup totals(const analysis::Report& report);

/// The patterns that fill the bars of stages. A page must have them once.
Markup hatch_patterns();

// These stand under the heading of their group.
Markup summary_part(const analysis::ReportGroup& group);
Markup sweep_part(const analysis::ReportGroup& group);
Markup winners_part(const analysis::ReportGroup& group);
Markup stage_part(const analysis::ReportGroup& group);
Markup profile_part(const analysis::ReportGroup& group);
Markup distribution_part(const analysis::ReportGroup& group);
Markup bound_part(const analysis::ReportGroup& group);
Markup energy_part(const analysis::ReportGroup& group);

}  // namespace bench::render::html
