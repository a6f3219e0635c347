#include "analysis/report.hpp"

#include <algorithm>

#include "analysis/history.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/gate.hpp"
#include "cli/history_options.hpp"
#include "cli/paths.hpp"
#include "render/html/page.hpp"
#include "store/result_reader.hpp"
#include "store/result_series.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

// Every file in full, and their trends too if any case has enough runs for a step.
analysis::Report report_on_files(const Workloads& workloads, const Arguments& arguments) {
  std::vector<ResultFile> files = store::read_result_files(arguments.operands);
  History history = analysis::find_history(files, read_history_rules(arguments));
  analysis::Report report =
      analysis::make_report(std::move(files), workloads, read_gate(arguments, kMeteredCosts));
  if (!std::ranges::all_of(history.trends, &Trend::is_too_short))
    report.history = std::move(history);
  return report;
}

// The trends, and only the newest file in full, since there may be thousands.
analysis::Report report_on_series(const Workloads& workloads, const Arguments& arguments) {
  const store::ResultSeries series = store::read_result_series(arguments.operands);
  analysis::Report report =
      analysis::make_report(store::read_result_files({series.files.back().path}), workloads,
                            read_gate(arguments, kMeteredCosts));
  report.history = analysis::find_history(series.files, read_history_rules(arguments));
  report.history->warnings = series.warnings;
  for (const std::string& warning : series.warnings) report_warning(warning);
  return report;
}

int run_report(const Workloads& workloads, const Arguments& arguments) {
  read_history_rules(arguments);  // A bad option is refused before any file is read.
  Paths paths;
  for (const std::string& path : arguments.operands) paths.reads("results " + path, path);
  const std::optional<OutputFile> page = paths.writes(arguments, "out");
  if (!page) throw InputError("say where the page goes, as in -o report.html");
  // With `-o *.json`, the shell would have the page replace the first of the results.
  if (is_json_name(page->path()))
    page->fail("the page is HTML, and that is the name of a result file");
  paths.check();
  const bool is_series =
      arguments.has("history") || std::ranges::any_of(arguments.operands, store::is_folder);
  page->write(render::html::html_page(is_series ? report_on_series(workloads, arguments)
                                                : report_on_files(workloads, arguments)));
  return kDone;
}

}  // namespace

Command report_command(const Workloads& workloads) {
  Options judging = only(gate_options(), {"tolerance"}) + only(history_options(), {"machine"});
  reword(judging, "tolerance", "The least change that counts [5%, or 2% for a step in a trend]");
  return {"report",
          "Draw result files as one HTML page",
          "Commands",
          Options{out_option("Where to write the page"),
                  {"history", "",
                   "Draw the trends, and only the last file in full, as for a folder", "Output"}} +
              judging,
          "The page needs no network. Given two runs of the same cases, the older first, it also "
          "compares them. Given 6 or more, or a folder, it draws each case's trend and marks the "
          "steps.",
          [workloads](const Arguments& arguments) { return run_report(workloads, arguments); },
          {{"FILE...", "Result files, or a folder of them to take by date"}}};
}

}  // namespace bench::cli
