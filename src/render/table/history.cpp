#include "render/table/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/case_labels.hpp"
#include "analysis/history.hpp"
#include "render/table/pages.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

// Where a series is among the history's.
std::size_t index_of(const Trend& trend, const History& history) {
  return &trend - history.trends.data();
}

// A new compiler or driver usually moves many cases at once, and is named once for them all.
void remark_on_differences(const History& history, std::vector<std::string>& remarks) {
  std::set<const HistoryRun*> named;
  for (const TrendStep& found : analysis::steps_in(history)) {
    const std::vector<std::string> differences = analysis::differences_at(found);
    if (differences.empty() || !named.insert(&found.first_after).second) continue;
    remarks.push_back(fmt::format("More than the code changed at {}: {}.",
                                  run_name(found.first_after), join(differences, "; ")));
  }
}

void remark_on_counts(const History& history, std::vector<std::string>& remarks) {
  std::size_t failures = 0;
  std::size_t too_short = 0;
  std::set<std::string> tools;
  for (const Trend& trend : history.trends) {
    failures += trend.failed_runs.size();
    if (trend.is_too_short()) ++too_short;
    if (!trend.spec.tool.empty()) tools.insert(trend.spec.tool);
  }
  if (failures > 0)
    remarks.push_back("The series leave out " + format_count(failures, "failed result") + ".");
  if (too_short > 0) {
    remarks.push_back(fmt::format(
        "{} of the {} series {} too short to show a step, which takes {} "
        "runs of one case on one machine.",
        too_short, history.trends.size(), too_short == 1 ? "is" : "are", kShortestSeries));
  }
  if (!tools.empty()) {
    remarks.push_back("The results from " + join({tools.begin(), tools.end()}, ", ") +
                      " are unchecked: bench has not seen their answers.");
  }
}

}  // namespace

std::vector<std::string> trend_names(const History& history) {
  std::set<std::string> machines;
  for (const Trend& trend : history.trends) machines.insert(trend.machine);
  std::vector<std::string> names = analysis::short_names(analysis::specs_of(history.trends));
  for (std::size_t i = 0; i < names.size() && machines.size() > 1; ++i)
    names[i] += " on " + history.trends[i].machine;
  return names;
}

std::string run_name(const HistoryRun& run) {
  return run.context.label.empty() ? run.file : run.file + " (" + run.context.label + ")";
}

Grid step_table(const History& history) {
  const std::vector<std::string> names = trend_names(history);
  Column change{"change", true, Column::Role::verdict};
  std::vector<Row> rows;
  for (const auto& [trend, step, last_before, first_after] : analysis::steps_in(history)) {
    rows.push_back({names[index_of(trend, history)], format_cost(step.before, history.rules.by),
                    format_cost(step.after, history.rules.by), format_change(step.ratio),
                    first_after.file, first_after.context.label, trend.checked ? "" : "unchecked"});
    change.tones.push_back(step.ratio > 1 ? Tone::bad : Tone::good);
  }
  Grid grid{{{"case", false, Column::Role::name},
             {"before", true},
             {"after", true},
             change,
             {"first file"},
             {"label"},
             {"check"}},
            std::move(rows)};
  grid.drop_empty_columns();
  return grid;
}

std::vector<std::string> history_remarks(const History& history) {
  const std::vector<std::string> names = trend_names(history);
  std::vector<std::string> remarks;
  remark_on_differences(history, remarks);
  for (const TrendStep& found : analysis::unconfirmed_in(history)) {
    const std::size_t runs = found.trend.values.size() - found.step.first;
    remarks.push_back(fmt::format("{}: {} from {}. It takes {} to tell a step from a spike.",
                                  names[index_of(found.trend, history)],
                                  format_change(found.step.ratio), run_name(found.first_after),
                                  format_count(kShortestLevel - runs, "more run")));
  }
  for (const Trend& trend : history.trends) {
    const std::string& name = names[index_of(trend, history)];
    if (!trend.restart_reason.empty()) {
      remarks.push_back(fmt::format("{}: a new series starts at {}, because {}.", name,
                                    run_name(history.runs[trend.runs.front()]),
                                    trend.restart_reason));
    }
    if (trend.ends_in_failure()) {
      remarks.push_back(fmt::format("{}: its latest run, {}, failed: {}", name,
                                    run_name(history.runs[trend.failed_runs.back()]),
                                    trend.last_failure));
    }
  }
  remark_on_counts(history, remarks);
  return remarks;
}

std::string history_conclusion(const History& history) {
  const std::size_t steps = analysis::steps_in(history).size();
  return fmt::format("{} in {} series of {} from {}, at a tolerance of {}.",
                     steps > 0 ? format_count(steps, "step") : "No steps", history.trends.size(),
                     cost_noun(history.rules.by), format_count(history.runs.size(), "run"),
                     format_percent(history.rules.tolerance));
}

Page page_of(const History& history) {
  std::vector<std::string> warnings = history.warnings;
  for (std::string& warning : warnings) warning.insert(0, "Warning: ");
  Page page;
  page.add_table(step_table(history));
  page.add_text(history_remarks(history));
  page.add_text(std::move(warnings), /*also_on_standard_error=*/true);
  page.add_text({history_conclusion(history)});
  return page;
}

}  // namespace bench::render
