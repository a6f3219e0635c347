// How each case changed between two files.
#include <algorithm>

#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "render/table/comparison.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

// Changes as percentages or, where some are too large for that to show the others, as ratios.
class ChangePlot {
 public:
  explicit ChangePlot(const Comparison& comparison)
      : tolerance_(comparison.tolerance),
        by_ratio_(std::ranges::any_of(
            comparison.cases,
            [](const ComparedCase& item) { return item.change && item.change->ratio > 2; })),
        plot_(by_ratio_ ? Axis{"", "x", Axis::Spacing::log} : Axis{"", "%"}, places(comparison)) {}

  [[nodiscard]] Markup axis_row() const {
    return plot_.axis_row("faster to the left, slower to the right");
  }

  [[nodiscard]] Markup dot(const Change& change, std::size_t palette_index) const {
    std::optional<Interval> interval;
    if (change.ci95) interval = {place(change.ci95->low), place(change.ci95->high)};
    return plot_.dot(place(change.ratio), interval, palette_index,
                     Interval{place(1 - tolerance_), place(1 + tolerance_)});
  }

 private:
  [[nodiscard]] double place(double ratio) const { return by_ratio_ ? ratio : ratio - 1; }

  [[nodiscard]] std::vector<double> places(const Comparison& comparison) const {
    std::vector<double> values{place(std::max(1 - 2 * tolerance_, 0.5)), place(1 + 2 * tolerance_)};
    for (const ComparedCase& item : comparison.cases) {
      if (!item.change) continue;
      const Interval reach = item.change->ci95.value_or(Interval{1, 1});
      values.insert(values.end(),
                    {place(item.change->ratio), place(std::clamp(reach.low, 0.5, 2.0)),
                     place(std::clamp(reach.high, 0.5, 2.0))});
    }
    return values;
  }

  double tolerance_;
  bool by_ratio_;
  DotPlot plot_;
};

std::vector<const ComparedCase*> worst_first(const Comparison& comparison) {
  std::vector<const ComparedCase*> cases;
  cases.reserve(comparison.cases.size());
  for (const ComparedCase& item : comparison.cases) cases.push_back(&item);
  std::ranges::stable_sort(cases, {}, [](const ComparedCase* item) {
    const int rank = item->verdict == Verdict::failed ? -1 : static_cast<int>(item->verdict);
    return std::pair(rank, item->change ? -item->change->ratio : 0);
  });
  return cases;
}

Markup change_row(const ComparedCase& item, const std::string& name, const ChangePlot& plot,
                  Cost by) {
  const bool bad = item.verdict == Verdict::slower || item.verdict == Verdict::failed;
  const Markup verdict = bad ? alert(name_of(item.verdict)) : tag("b", name_of(item.verdict));
  if (!item.change) {
    const char* side = item.verdict == Verdict::missing ? "only the old file ran it"
                       : item.verdict == Verdict::added ? "only the new file ran it"
                                                        : "";
    return row(name, item.reason.empty() ? side : item.reason, verdict);
  }
  const Change& change = *item.change;
  std::string detail = format_cost(change.before, by) + " → " + format_cost(change.after, by);
  if (change.ci95) {
    detail +=
        " (" + format_change(change.ci95->low) + " to " + format_change(change.ci95->high) + ")";
  }
  const std::size_t palette_index = bad ? 1 : item.verdict == Verdict::faster ? 0 : 2;
  return row(name, plot.dot(change, palette_index),
             verdict + (" " + format_change(change.ratio)) + tag("div class='soft'", detail));
}

}  // namespace

Markup comparison_section(const analysis::Report& report) {
  Markup html;
  for (const auto& [before, after, found] : report.comparisons) {
    const Comparison& comparison = found;
    const std::vector<const ComparedCase*> cases = worst_first(comparison);
    const ChangePlot plot(comparison);
    const analysis::SuiteLabels labels(analysis::specs_of(comparison.cases));
    const std::string conclusion = comparison_conclusion(comparison);
    const auto row_at = [&](std::size_t i) {
      return change_row(*cases[i], labels.name(cases[i]->spec) + cases[i]->on_host(), plot,
                        comparison.by);
    };
    html += heading(after, "against " + before) +
            tag("p", comparison.passes() ? tag("b", conclusion) : alert(conclusion)) +
            notes(comparison.warnings) + rows(cases.size(), row_at, plot.axis_row());
  }
  return html;
}

}  // namespace bench::render::html
