#include "render/html/page.hpp"

#include <algorithm>

#include "model/hosts.hpp"
#include "render/chart/workload_charts.hpp"
#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "render/html/style.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

struct Section {
  std::string id;
  std::string title;
  std::string guide;  // How to read it.
  Markup body;
};

Markup group_heading(const analysis::ReportGroup& group) {
  const std::string files = group.paths.empty() ? "" : " · " + join(group.paths, ", ");
  const std::string hosts = group.hosts.empty() ? "" : " · on " + name_some(group.hosts);
  return heading(group.results.front().spec.workload, group.labels.shared() + hosts + files);
}

Markup for_each_group(const analysis::Report& report,
                      Markup (*part)(const analysis::ReportGroup&)) {
  Markup html;
  for (const analysis::ReportGroup& group : report.groups) {
    if (const Markup body = part(group); !body.empty()) html += group_heading(group) + body;
  }
  return html;
}

// The charts of one name share a section.
std::vector<Section> workload_sections(const analysis::Report& report) {
  std::vector<Section> sections;
  for (const analysis::ReportGroup& group : report.groups) {
    for (const ChartSpec& spec : group.charts) {
      const WorkloadCharts own = workload_charts(group, spec);
      if (own.charts.empty()) continue;
      auto section = std::ranges::find(sections, spec.name, &Section::id);
      if (section == sections.end())
        section = sections.insert(section, {spec.name, spec.title, spec.guide, {}});
      section->body += group_heading(group) + figures(own.charts) + notes(own.landmarks);
    }
  }
  std::ranges::sort(sections, {}, &Section::id);
  return sections;
}

std::vector<Section> sections_of(const analysis::Report& report) {
  const auto each = [&](Markup (*part)(const analysis::ReportGroup&)) {
    return for_each_group(report, part);
  };
  std::vector<Section> sections{
      {"fleet", "Fleet",
       "Each device's best time in each case, against the median of the devices of its model.",
       fleet_section(report)},
      {"health", "Health", "What each check found, and how each device did under its load.",
       health_section(report)},
      {"trends", "Trends",
       "Each case's time in each run, the oldest on the left. The line is its level, and a "
       "triangle "
       "marks the first run after a step. Cases that have changed come first.",
       trend_section(report)},
      {"machine", "Machine", "", machine_section(report)},
      {"summary", "Summary",
       "A speed-up is over the first case that solves the same problem, and by host time if the "
       "devices or the timers differ.",
       totals(report) + each(summary_part)},
      {"comparison", "Comparison",
       "The change in each case's time, with its 95% interval, the worst first. The shaded band is "
       "the tolerance.",
       comparison_section(report)},
      {"sweeps", "Sweeps", "The median time of a run, with whiskers for its 95% interval.",
       each(sweep_part)},
      {"winners", "Which device",
       "The winner of each case, and by how much. Time is by the host's clock, and it is a tie "
       "where the intervals overlap. A bar marks the crossover, from which the second device "
       "always wins.",
       each(winners_part)},
      {"stages", "Stages",
       "Each stage's share of the sum of their medians, in the order in which they run. Marking "
       "stages takes time, so they can add up to more than a run.",
       each(stage_part)},
      {"profiles", "Profiles",
       "Where the time of a run goes, the longest first. Time in which kernels overlap counts for "
       "the one that began first. Registers are for a thread, and shared memory is for a block.",
       each(profile_part)},
      {"samples", "Samples",
       "How each case's samples are spread. The line is the median, and the ends are measured from "
       "it, so each case has a scale of its own.",
       each(distribution_part)},
      {"roofline", "Roofline",
       "Each case's rate of arithmetic, under the most that the device's memory and arithmetic "
       "allow. Data that stays in the cache can lift a case above the slope.",
       roofline_section(report) + each(bound_part)},
      {"working-sets", "Caches",
       "How fast memory is for a program that keeps to so many bytes of it. Each level of cache "
       "shows as a step.",
       working_set_section(report)},
      {"energy", "Energy",
       "Joules a run. Whiskers show the uncertainty of reading the counter, or the 95% interval of "
       "several rounds; the sensor's own error comes on top.",
       each(energy_part)},
      {"heat", "Heat", "The fit is T(t) = q0 + qi·(1 − exp(−t/τ)), and each ± a standard error.",
       heat_section(report)}};
  const std::vector<Section> own = workload_sections(report);
  sections.insert(std::ranges::find(sections, "energy", &Section::id), own.begin(), own.end());
  std::erase_if(sections, [](const Section& section) { return section.body.empty(); });
  return sections;
}

std::string subject_of(const analysis::Report& report) {
  if (report.fleet) return format_count(report.fleet->hosts, "host");
  const std::size_t others = report.sources.size() - 1;
  return report.sources.front().path + (others > 0 ? " and " + format_count(others, "other") : "");
}

// The policy has the browser refuse any script or request, should one ever get into the page.
constexpr const char* kHead = R"(<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)";

}  // namespace

std::string html_page(const analysis::Report& report) {
  Markup links;
  Markup main;
  for (const Section& section : sections_of(report)) {
    const std::string& id = section.id;
    links += tag("a" + attribute("href", "#" + id), section.title);
    main += tag("section" + attribute("id", id),
                tag("h2", section.title) + note(section.guide) + section.body);
    main += Markup::trusted("\n");
  }
  const std::string title = "bench report: " + subject_of(report);
  const Markup head =
      Markup::trusted(kHead) + tag("title", title) + tag("style", Markup::trusted(style_sheet()));
  const Markup body = tag("header", tag("h1", "bench report") + tag("nav", links)) +
                      tag("main", main) + hatch_patterns();
  return "<!DOCTYPE html>\n" + tag("html lang='en'", tag("head", head) + tag("body", body)).str() +
         "\n";
}

}  // namespace bench::render::html
