#include "cli/result_output.hpp"

#include <unistd.h>

#include <algorithm>

#include "analysis/speedup.hpp"
#include "cli/console.hpp"
#include "files/output_file.hpp"
#include "json/writer.hpp"
#include "model/identity.hpp"
#include "model/workloads.hpp"
#include "render/export/gbench.hpp"
#include "render/export/result_records.hpp"
#include "render/table/results.hpp"
#include "store/field_writer.hpp"
#include "store/result_writer.hpp"

namespace bench::cli {
namespace {

// Results that were resumed from another release may not.
bool have_its_parameters(const std::vector<Result>& results, const Workload& workload) {
  std::vector<Parameter> stored = workload.describe().parameters;
  std::erase_if(stored, [](const Parameter& parameter) { return !parameter.sets.empty(); });
  return std::ranges::all_of(results, [&](const Result& result) {
    return std::ranges::equal(result.spec.params.entries(), stored, {},
                              &Params::Entries::value_type::first, &Parameter::name);
  });
}

std::string summaries(const std::vector<Result>& results, const Workload* workload,
                      const analysis::CaseLabels& labels, render::TableStyle style) {
  if (workload == nullptr) return "";
  std::vector<Finding> findings;
  for (const Result& result : results) {
    if (!result.timings && result.skip_cause != SkipCause::survey) continue;
    findings.push_back(
        {result.spec.params, labels.conditions(result.spec), result.metrics,
         result.timings ? std::optional(result.timings->time_s.median) : std::nullopt});
  }
  std::string text;
  for (const Summary& summary : workload->summarise(findings))
    text += render::summary_table(summary, style);
  return text;
}

std::string tables(const std::vector<Result>& results, const Workload* workload,
                   render::TableStyle style) {
  const analysis::CaseLabels labels(analysis::specs_of(results));
  const auto any_is = [&](SkipCause cause) {
    return std::ranges::count(results, std::optional(cause), &Result::skip_cause) > 0;
  };
  if (any_is(SkipCause::dry_run)) return render::plan_table(results, labels, style);
  const std::string extra = summaries(results, workload, labels, style);
  if (any_is(SkipCause::survey) && std::ranges::count(results, Status::ok, &Result::status) == 0)
    return (extra + render::reasons(results, labels, style)).erase(0, 1);
  const auto speedups = workload != nullptr
                            ? analysis::speedups(results, workload->describe().parameters)
                            : std::vector<std::optional<double>>(results.size());
  return render::result_table(results, speedups, labels, style) + extra;
}

void print_data(const ResultFile& file, render::Format format) {
  if (format == render::Format::json) store::write_result_file(file, print);
  if (format == render::Format::csv) print(render::result_csv(file.results));
  if (format == render::Format::gbench) print(render::gbench_json(file.context, file.results));
  if (format == render::Format::github_action) print(render::github_action_json(file.results));
}

}  // namespace

void print_json_line(const Result& result) { print(compact(store::json_of(result)) + "\n"); }

void print_results(const ResultFile& file, const Workloads& workloads, render::Format format) {
  const bool for_people = format == render::Format::table || format == render::Format::markdown;
  if (!for_people) print_data(file, format);
  const render::TableStyle style{format == render::Format::markdown, wants_colour(STDOUT_FILENO)};
  const char* gap = "";
  for (const std::vector<Result>& group : group_by(file.results, workload_key)) {
    const Workload* workload = find_workload(workloads, group.front().spec.workload);
    if (workload != nullptr && !have_its_parameters(group, *workload)) workload = nullptr;
    if (for_people) {
      print(std::exchange(gap, "\n") + tables(group, workload, style));
    } else {
      write_error_stream(
          summaries(group, workload, analysis::CaseLabels(analysis::specs_of(group)), {}));
    }
  }
}

}  // namespace bench::cli
