#include "render/table/comparison.hpp"

#include <fmt/core.h>

#include <set>

#include "analysis/case_labels.hpp"
#include "json/writer.hpp"
#include "model/identity.hpp"
#include "store/field_writer.hpp"
#include "text/strings.hpp"
#include "text/unicode.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

std::vector<Verdict> all_verdicts() {
  std::vector<Verdict> verdicts;
  verdicts.reserve(kNames<Verdict>.size());
  for (const char* name : kNames<Verdict>) verdicts.push_back(from_name<Verdict>(name));
  return verdicts;
}

Params::Entries figures_of(const ComparedCase& item, Cost by) {
  const Change change = item.change.value_or(Change());
  Params::Entries figures{{std::string("old") + unit_suffix(by), change.before},
                          {std::string("new") + unit_suffix(by), change.after},
                          {"ratio", change.ratio},
                          {"ratio_low", change.ci95 ? change.ci95->low : Value()},
                          {"ratio_high", change.ci95 ? change.ci95->high : Value()},
                          {"p_value", change.p_value},
                          {"rounds", change.rounds}};
  for (auto& figure : figures) {
    if (!item.change) figure.second = {};
  }
  figures.insert(figures.begin(),
                 {{"name", full_name(item.spec)}, {"verdict", name_of(item.verdict)}});
  figures.emplace_back("reason", item.reason.empty() ? Value() : item.reason);
  return figures;
}

std::string comparison_json(const Comparison& comparison) {
  Json cases = Json::array();
  for (const ComparedCase& item : comparison.cases) {
    cases.push_back(store::json_of(figures_of(item, comparison.by)));
    cases.back().update(store::json_of(item.spec));
  }
  Json counts = Json::object();
  for (const Verdict verdict : all_verdicts()) {
    if (const std::size_t count = comparison.count(verdict)) counts[name_of(verdict)] = count;
  }
  return pretty({{"passed", comparison.passes()},
                 {"by", name_of(comparison.by)},
                 {"tolerance", comparison.tolerance},
                 {"strict", comparison.strict},
                 {"counts", counts},
                 {"warnings", comparison.warnings},
                 {"cases", cases}});
}

Row change_cells(const std::optional<Change>& change, Cost by) {
  if (!change) return Row(5, "-");
  const auto& ci95 = change->ci95;
  return {format_cost(change->before, by), format_cost(change->after, by),
          format_change(change->ratio),
          ci95 ? format_change(ci95->low) + " to " + format_change(ci95->high) : "-",
          std::to_string(change->rounds)};
}

// A name that would push the figures off the page gets a line of its own.
std::string fitted_table(Grid grid) {
  if (grid.width() <= kPageWidth) return render(grid, Format::table);
  constexpr std::size_t kNameWidth = 32;
  std::vector<std::string> headings;
  for (Row& row : grid.rows) {
    const bool fits = display_width(row.front()) <= kNameWidth;
    headings.push_back(fits ? "" : wrap(std::exchange(row.front(), "")));
  }
  const std::vector<std::string> lines = aligned_lines(grid);
  std::string text = lines.front() + "\n";
  for (std::size_t i = 0; i < headings.size(); ++i) text += headings[i] + lines[i + 1] + "\n";
  return text;
}

std::string comparison_table(const Comparison& comparison, bool markdown) {
  const analysis::SuiteLabels labels(analysis::specs_of(comparison.cases));
  std::set<std::string> conditions;
  for (const ComparedCase& item : comparison.cases)
    conditions.insert(labels.of(item.spec.workload).conditions(item.spec));
  Grid grid{{{"case"},
             {"old", true},
             {"new", true},
             {"change", true},
             {"95% interval", true},
             {"rounds", true},
             {"verdict"}},
            {}};
  std::string notes;
  for (const ComparedCase& item : comparison.cases) {
    const std::string params = labels.of(item.spec.workload).params(item.spec);
    const std::string name = conditions.size() > 1
                                 ? labels.name(item.spec)
                                 : item.spec.workload + (params.empty() ? "" : " " + params);
    if (item.verdict == Verdict::missing || item.verdict == Verdict::added) {
      notes += paragraph(fmt::format("{}, only in {}: {} ({}){}", name_of(item.verdict),
                                     item.verdict == Verdict::missing ? "OLD" : "NEW",
                                     full_name(item.spec), item.spec.device.name,
                                     item.reason.empty() ? "" : "; skipped: " + item.reason),
                         markdown);
      continue;
    }
    Row& row = grid.rows.emplace_back(change_cells(item.change, comparison.by));
    row.insert(row.begin(), name);
    row.push_back(name_of(item.verdict));
    if (!item.reason.empty()) notes += paragraph(name + ": " + item.reason, markdown);
  }
  // A Markdown report is read far from standard error, where these go too.
  for (const std::string& warning : comparison.warnings) {
    if (markdown) notes += paragraph("Warning: " + warning, true);
  }
  return (markdown ? render(grid, Format::markdown) : fitted_table(grid)) + "\n" + notes +
         paragraph(comparison_conclusion(comparison), markdown);
}

}  // namespace

std::string comparison_conclusion(const Comparison& comparison) {
  std::vector<std::string> counts;
  for (const Verdict verdict : all_verdicts()) {
    if (const std::size_t count = comparison.count(verdict))
      counts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  return fmt::format("{}: {}, at a tolerance of {}.", comparison.passes() ? "Passed" : "FAILED",
                     join(counts, ", "), format_percent(comparison.tolerance));
}

std::string comparison_report(const Comparison& comparison, Format format) {
  if (format == Format::json) return comparison_json(comparison);
  if (format != Format::csv) return comparison_table(comparison, format == Format::markdown);
  std::vector<Params::Entries> records;
  for (const ComparedCase& item : comparison.cases)
    records.push_back(figures_of(item, comparison.by));
  return records_csv(records);
}

}  // namespace bench::render
