// The parts of a report. Each is empty if there is nothing for it to show.
#pragma once

#include "analysis/report.hpp"
#include "render/chart/markup.hpp"

namespace bench::io::report {

Markup machine_section(const Contents& contents);
Markup comparison_section(const Contents& contents);
Markup roofline_section(const Contents& contents);
Markup heat_section(const Contents& contents);
Markup totals(const Contents& contents);

/// What stage bars are filled with. A page needs it once.
Markup hatch_patterns();

// These stand under the heading of their group.
Markup summary_part(const Group& group);
Markup sweep_part(const Group& group);
Markup winners_part(const Group& group);
Markup stage_part(const Group& group);
Markup distribution_part(const Group& group);
Markup bound_part(const Group& group);
Markup storage_part(const Group& group);
Markup energy_part(const Group& group);
Markup trace_part(const Group& group);

}  // namespace bench::io::report
