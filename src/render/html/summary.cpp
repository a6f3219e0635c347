// Every case in a table, with what went wrong.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "render/table/case_columns.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

bool was_only_sized(const Result& result) { return result.skip_cause == SkipCause::survey; }

std::string outcome_of(const Result& result) {
  if (result.status != Status::ok) return result.status == Status::failed ? "FAILED" : "skipped";
  if (result.meets_deadline() == false) return "MISSED its deadline";
  return result.checks.empty() ? "unchecked" : "ok";
}

std::string rate_of(const Result& result, double amount, const char* unit) {
  const double rate = result.rate(amount).value_or(0);
  return rate > 0 ? format_scaled(rate, unit) : "";
}

const std::vector<Column> kFigureColumns{
    {"median", true}, {"95% interval", true}, {"host time", true}, {"arithmetic", true},
    {"memory", true}, {"speed-up", true},     {"bound by"},        {"warnings"}};

Row figure_cells(const Result& result, const std::optional<double>& speedup) {
  if (!result.timings) return Row(kFigureColumns.size());
  const Timings& timings = *result.timings;
  const std::optional<double> error = timings.time_s.relative_error();
  Row codes(result.warnings.size());
  std::ranges::transform(result.warnings, codes.begin(), &Warning::code);
  const std::optional<Bound>& bound = result.bound;
  return {format_duration(timings.time_s.median),
          error ? "±" + format_percent(*error) : "",
          timings.timer != Timer::host ? format_duration(timings.host_time_s.median) : "",
          rate_of(result, result.work.flops, "FLOP/s"),
          rate_of(result, result.work.bytes, "B/s"),
          speedup ? format_number(*speedup) + "x" : "",
          bound ? name_of(bound->by) + ", " + format_percent(bound->share) : "",
          join(codes, ", ")};
}

// Each reason and each kind of warning once, with the first case that has it.
std::vector<std::string> remarks_of(const analysis::ReportGroup& group,
                                    const CaseColumns& columns) {
  struct Remark {
    const Result* first;
    std::string text;
    std::size_t others = 0;
  };
  std::map<std::pair<int, std::string>, Remark> remarks;
  const auto add = [&](int rank, const std::string& kind, const Remark& remark) {
    const auto [entry, is_new] = remarks.try_emplace({rank, kind}, remark);
    if (!is_new) ++entry->second.others;
  };
  for (const Result& result : group.results) {
    if (!result.timings && !was_only_sized(result)) {
      add(result.status == Status::failed ? 0 : 1, result.reason,
          {&result, name_of(result.status) + ": " + result.reason});
    }
    for (const Warning& warning : result.warnings) add(2, warning.code, {&result, warning.message});
  }
  std::vector<std::string> texts;
  texts.reserve(remarks.size());
  for (const auto& [kind, remark] : remarks) {
    texts.push_back(
        fmt::format("{} ({}{}{})", remark.text, group.labels.differences(remark.first->spec),
                    columns.on_host(*remark.first),
                    remark.others > 0 ? fmt::format(", and {} more", remark.others) : ""));
  }
  return texts;
}

}  // namespace

Markup totals(const analysis::Report& report) {
  Markup tiles;
  const auto add = [&](const char* name, bool bad, bool (*counts)(const Result&)) {
    std::ptrdiff_t count = 0;
    for (const analysis::ReportGroup& group : report.groups)
      count += std::ranges::count_if(group.results, counts);
    if (count > 0)
      tiles += tag(bad ? "div class='bad'" : "div", tag("b", std::to_string(count)) + name);
  };
  add("timed", false, [](const Result& result) { return result.timings.has_value(); });
  add("failed", true, [](const Result& result) { return result.status == Status::failed; });
  add("missed a deadline", true,
      [](const Result& result) { return result.meets_deadline() == false; });
  add("unchecked", false,
      [](const Result& result) { return result.timings && result.checks.empty(); });
  add("with warnings", false, [](const Result& result) { return !result.warnings.empty(); });
  add("only sized", false, was_only_sized);
  add("skipped", false, [](const Result& result) {
    return result.status == Status::skipped && !was_only_sized(result);
  });
  return tag_if_any("div class='totals'", tiles);
}

Markup summary_part(const analysis::ReportGroup& group) {
  const CaseColumns columns(group.results, group.labels);
  Grid grid{columns.columns(), {}};
  grid.columns.push_back({"check"});
  grid.columns.insert(grid.columns.end(), kFigureColumns.begin(), kFigureColumns.end());
  for (std::size_t i = 0; i < group.results.size(); ++i) {
    const Result& result = group.results[i];
    if (was_only_sized(result)) continue;
    Row& cells = grid.rows.emplace_back(columns.cells(result));
    cells.push_back(outcome_of(result));
    for (std::string& text : figure_cells(result, group.speedups[i]))
      cells.push_back(std::move(text));
  }
  grid.drop_empty_columns();
  return table(grid) + notes(remarks_of(group, columns));
}

}  // namespace bench::render::html
