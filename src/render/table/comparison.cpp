#include "render/table/comparison.hpp"

#include <fmt/core.h>

#include <set>

#include "analysis/case_labels.hpp"
#include "model/append.hpp"
#include "model/hosts.hpp"
#include "model/identity.hpp"
#include "render/table/pages.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

Row change_cells(const std::optional<Change>& change, Cost by) {
  if (!change) return Row(5, kNoValue);
  const auto& ci95 = change->ci95;
  return {format_cost(change->before, by), format_cost(change->after, by),
          format_change(change->ratio),
          ci95 ? format_change(ci95->low) + " to " + format_change(ci95->high) : "-",
          std::to_string(change->rounds)};
}

std::string one_sided_note(const ComparedCase& item) {
  return fmt::format("{}, only in {}: {} ({}){}{}", name_of(item.verdict),
                     item.verdict == Verdict::missing ? "OLD" : "NEW", full_name(item.spec),
                     item.spec.device.name, item.on_host(),
                     item.reason.empty() ? "" : "; skipped: " + item.reason);
}

// Every cost of a whole program, whichever of them was judged.
void add_cost_rows(const std::string& name, const ComparedCase& item, Cost by, Grid& grid) {
  if (!item.costs.contains(Cost::memory)) return;
  for (const auto& [cost, change] : item.costs) {
    if (cost == by) continue;
    Row& row = grid.rows.emplace_back(Row{name, cost_noun(cost)});
    append(change_cells(change, cost), row);
    row.pop_back();
  }
}

std::vector<std::string> unchecked_notes(const Comparison& comparison) {
  std::set<std::string> tools;
  for (const ComparedCase& item : comparison.cases) tools.insert(item.spec.tool);
  tools.erase("");
  if (tools.empty()) return {};
  return {"The " + join({tools.begin(), tools.end()}, " and ") +
          " cases are unchecked: bench has not seen their answers."};
}

std::vector<std::string> stand_in_notes(const Comparison& comparison) {
  std::set<std::string, NaturalOrder> hosts;
  std::set<std::string, NaturalOrder> stand_ins;
  for (const ComparedCase& item : comparison.cases) {
    if (!item.change || item.host == item.old_host) continue;
    hosts.insert(item.host);
    stand_ins.insert(item.old_host);
  }
  if (hosts.empty()) return {};
  return {fmt::format("For cases that OLD did not run on {}, the old figures are from {}.",
                      name_some({hosts.begin(), hosts.end()}),
                      name_some({stand_ins.begin(), stand_ins.end()}))};
}

}  // namespace

Page page_of(const Comparison& comparison) {
  const std::vector<std::string> names =
      analysis::short_names(analysis::specs_of(comparison.cases));
  Grid grid{{{"case", false, Column::Role::name},
             {"old", true},
             {"new", true},
             {"change", true},
             {"95% interval", true},
             {"rounds", true},
             {"verdict", false, Column::Role::verdict}},
            {}};
  Grid other_costs{{grid.columns.begin(), grid.columns.end() - 2}, {}, "Measured, but not judged:"};
  other_costs.columns.insert(other_costs.columns.begin() + 1, label_column("cost"));
  grid.columns.insert(grid.columns.begin() + 1, label_column("host"));
  std::vector<std::string> notes;
  for (const ComparedCase& item : comparison.cases) {
    if (item.verdict == Verdict::missing || item.verdict == Verdict::added) {
      notes.push_back(one_sided_note(item));
      continue;
    }
    const std::string& case_name = names[&item - comparison.cases.data()];
    const std::string name = case_name + item.on_host();
    Row& row = grid.rows.emplace_back(Row{case_name, item.host});
    row.reserve(grid.columns.size());
    for (std::string& cell : change_cells(item.change, comparison.by))
      row.push_back(std::move(cell));
    row.push_back(name_of(item.verdict));
    add_cost_rows(name, item, comparison.by, other_costs);
    if (!item.reason.empty()) notes.push_back(name + ": " + item.reason);
  }
  grid.drop_empty_columns();
  std::vector<std::string> warnings = comparison.warnings;
  for (std::string& warning : warnings) warning.insert(0, "Warning: ");
  Page page;
  page.add_table(std::move(grid));
  page.add_table(std::move(other_costs));
  page.add_text(std::move(notes));
  page.add_text(stand_in_notes(comparison));
  page.add_text(unchecked_notes(comparison));
  page.add_text(std::move(warnings), /*also_on_standard_error=*/true);
  page.add_text({comparison_conclusion(comparison)});
  return page;
}

std::string comparison_conclusion(const Comparison& comparison) {
  std::vector<std::string> counts;
  for (const auto& [verdict, count] : comparison.counts())
    counts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  const bool by_usage = comparison.by == Cost::cpu || comparison.by == Cost::memory;
  return fmt::format("{}: {}{}, at a tolerance of {}.", comparison.passes() ? "Passed" : "FAILED",
                     join(counts, ", "),
                     by_usage ? std::string(" by ") + cost_noun(comparison.by) : "",
                     format_percent(comparison.tolerance));
}

}  // namespace bench::render
