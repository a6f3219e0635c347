#include "render/export/history_records.hpp"

#include "analysis/history.hpp"
#include "model/identity.hpp"
#include "text/strings.hpp"

namespace bench::render {

Record record_of(const TrendStep& found, Cost by) {
  const auto& [trend, step, last_before, first_after] = found;
  return {{"case", full_name(trend.spec)},
          {"file", first_after.file},
          {"label", null_if_empty(first_after.context.label)},
          {"ratio", step.ratio},
          {std::string("before") + unit_suffix(by), step.before},
          {std::string("after") + unit_suffix(by), step.after},
          {"date", null_if_empty(first_after.context.date)},
          {"previous_file", last_before.file},
          {"previous_label", null_if_empty(last_before.context.label)},
          {"host", null_if_empty(trend.host)},
          {"device_name", null_if_empty(trend.spec.device.name)},
          {"checked", trend.checked},
          {"differences", null_if_empty(join(analysis::differences_at(found), "; "))}};
}

Record record_of(const Trend& trend, const History& history) {
  const auto file_of = [&](std::size_t run) { return Value(history.runs[run].file); };
  return {{"case", full_name(trend.spec)},
          {"host", null_if_empty(trend.host)},
          {"device_name", null_if_empty(trend.spec.device.name)},
          {"tool", null_if_empty(trend.spec.tool)},
          {"checked", trend.checked && !trend.runs.empty()},
          {"runs", std::ssize(trend.runs)},
          {"failed_runs", std::ssize(trend.failed_runs)},
          {"first_file", trend.runs.empty() ? Value() : file_of(trend.runs.front())},
          {"last_file", trend.runs.empty() ? Value() : file_of(trend.runs.back())},
          {"steps", std::ssize(trend.steps)},
          {"too_short", trend.is_too_short()},
          {"restart_reason", null_if_empty(trend.restart_reason)},
          {"latest_failure", trend.ends_in_failure() ? Value(trend.last_failure) : Value()}};
}

std::vector<std::string> step_record_names(Cost by) {
  const HistoryRun run;
  std::vector<std::string> names;
  for (const Cell& cell : record_of({Trend(), Step(), run, run}, by)) names.push_back(cell.name);
  return names;
}

}  // namespace bench::render
