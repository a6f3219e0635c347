// What a sweep over layouts and densities comes to.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "text/units.hpp"
#include "workloads/spikes/spikes.hpp"

namespace bench::workloads {
namespace {

// The layouts of one record, under one set of conditions.
using Row = std::vector<const Finding*>;

// Rows that differ only in density.
struct Group {
  std::string conditions;
  std::string sizes;  // " samples=300 steps=500 ..."
  std::vector<Row> rows;
};

double number(const Finding& finding, const char* metric) {
  const Metric& value = finding.metrics.at(metric);
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
}

const std::string& layout(const Finding& finding) { return finding.params.text("layout"); }

std::string density(const Finding& finding) {
  const Params& params = finding.params;
  if (!params.is_null("density")) return fmt::format("{:g}%", 100 * params.real("density"));
  const Shape record{params.integer("samples"), params.integer("steps"), params.integer("neurons")};
  return format_number(100 * number(finding, "spikes") / static_cast<double>(product(record))) +
         "%";
}

std::string size(const Finding& finding) {
  return format_scaled(number(finding, "storage_bytes"), "B");
}

std::vector<Group> group(const std::vector<Finding>& findings) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (const Finding& finding : findings) {
    std::string sizes;
    for (const char* name : {"samples", "steps", "neurons", "labels", "alpha"}) {
      sizes += fmt::format(" {}={}", name, to_string(finding.params.at(name)));
    }
    const auto [place, is_new] = places.try_emplace(finding.conditions + sizes, groups.size());
    if (is_new) groups.push_back({finding.conditions, sizes, {}});
    std::vector<Row>& rows = groups[place->second].rows;
    if (rows.empty() || rows.back().front()->params.at("density") != finding.params.at("density")) {
      rows.emplace_back();
    }
    rows.back().push_back(&finding);
  }
  return groups;
}

template <class Cost>
const Finding& least(const Row& row, const Cost& cost) {
  return **std::min_element(row.begin(), row.end(),
                            [&](auto* a, auto* b) { return cost(*a) < cost(*b); });
}

const Finding& smallest(const Row& row) {
  return least(row, [](const Finding& finding) { return number(finding, "storage_bytes"); });
}

Summary winners(const Group& group) {
  Summary summary{"Best layouts for " + group.conditions + group.sizes,
                  {"density", "smallest", "size", "fastest", "median"},
                  {},
                  {}};
  for (const Row& row : group.rows) {
    if (row.size() < 2) continue;
    const Finding& fastest = least(row, [](const Finding& finding) { return finding.median_s; });
    summary.rows.push_back({density(fastest), layout(smallest(row)), size(smallest(row)),
                            layout(fastest), format_duration(fastest.median_s.value_or(0))});
  }
  return summary;
}

Summary sizes(const Group& group) {
  Summary summary{
      "Record sizes, and their ratios to dense, for" + group.sizes, {"density"}, {}, {}};
  const Row& widest =
      *std::max_element(group.rows.begin(), group.rows.end(),
                        [](const Row& a, const Row& b) { return a.size() < b.size(); });
  for (const Finding* column : widest) {
    summary.columns.push_back(layout(*column));
    if (layout(*column) != "dense") summary.columns.emplace_back("ratio");
    if (column->metrics.contains("break_even_density")) {
      summary.notes.push_back(fmt::format("{} breaks even with dense at a density of {:.1f}%.",
                                          layout(*column),
                                          100 * number(*column, "break_even_density")));
    } else if (layout(*column) != "dense") {
      summary.notes.push_back(layout(*column) + " takes the same at every density.");
    }
  }
  summary.columns.emplace_back("smallest");
  for (const Row& row : group.rows) {
    std::vector<std::string>& cells = summary.rows.emplace_back(1, density(*row.front()));
    for (const Finding* column : widest) {
      const auto found = std::find_if(row.begin(), row.end(),
                                      [&](auto* f) { return layout(*f) == layout(*column); });
      cells.push_back(found != row.end() ? size(**found) : "-");
      if (layout(*column) == "dense") continue;
      cells.push_back(found != row.end()
                          ? fmt::format("{:.1f}%", 100 * number(**found, "storage_ratio"))
                          : "-");
    }
    cells.push_back(layout(smallest(row)));
  }
  return summary;
}

}  // namespace

std::vector<Summary> Spikes::summarise(const std::vector<Finding>& findings) const {
  std::vector<Summary> summaries;
  for (const Group& each : group(findings)) {
    Summary summary = each.rows.front().front()->median_s ? winners(each) : sizes(each);
    if (!summary.rows.empty()) summaries.push_back(std::move(summary));
  }
  return summaries;
}

}  // namespace bench::workloads
