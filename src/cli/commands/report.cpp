#include "analysis/report.hpp"

#include <algorithm>

#include "analysis/fleet.hpp"
#include "analysis/history.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/fleet_options.hpp"
#include "cli/gate.hpp"
#include "cli/history_options.hpp"
#include "cli/paths.hpp"
#include "render/html/page.hpp"
#include "store/result_reader.hpp"
#include "store/result_series.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

// Whether to draw the files as one run of many hosts, and not as a series of runs.
bool is_fleet(const std::vector<ResultFile>& files, const Arguments& arguments) {
  if (arguments.has("fleet") || arguments.has("hosts")) return true;
  return !arguments.has("history") && !arguments.has("machine") &&
         analysis::looks_like_fleet(files);
}

// Empty unless some case has enough runs for a step. The hosts of a fleet are always kept apart.
std::optional<History> long_history(const std::vector<ResultFile>& files, bool of_fleet,
                                    const Arguments& arguments) {
  HistoryRules rules = read_history_rules(arguments);
  if (of_fleet) rules.machines = MachineRule::host;
  History history = analysis::find_history(files, rules);
  if (std::ranges::all_of(history.trends, &Trend::is_too_short)) return std::nullopt;
  return history;
}

// Every file in full, and their trends too if there are any.
analysis::Report report_on_files(const Workloads& workloads, const Arguments& arguments) {
  std::vector<ResultFile> files = store::read_result_files(arguments.operands);
  const Comparison gate = read_gate(arguments, kMeteredCosts);
  std::optional<Fleet> fleet;
  if (is_fleet(files, arguments)) fleet = analysis::judge_fleet(files, read_fleet_rules(arguments));
  std::optional<History> history = long_history(files, fleet.has_value(), arguments);
  analysis::Report report =
      fleet ? analysis::make_report(std::move(*fleet), std::move(files), workloads, gate)
            : analysis::make_report(std::move(files), workloads, gate);
  report.history = std::move(history);
  return report;
}

// The fleet, and only the files of its worst hosts in full.
analysis::Report report_on_fleet(const store::ResultSeries& series, const Workloads& workloads,
                                 const Arguments& arguments) {
  Fleet fleet = analysis::judge_fleet(series.files, read_fleet_rules(arguments));
  fleet.unreadable = series.faults;
  const std::vector<std::string> shown = analysis::worst_hosts(fleet);
  std::vector<std::string> paths;
  for (const ResultFile& file : series.files) {
    const auto is_shown = [&](const Result& result) {
      return std::ranges::count(shown, analysis::fleet_host_name(file.context_of(result), file)) >
             0;
    };
    if (std::ranges::any_of(file.results, is_shown)) paths.push_back(file.path);
  }
  analysis::Report report = analysis::make_report(std::move(fleet), store::read_result_files(paths),
                                                  workloads, read_gate(arguments, kMeteredCosts));
  report.history = long_history(series.files, /*of_fleet=*/true, arguments);
  return report;
}

// The trends, and only the newest file in full, since there may be thousands.
analysis::Report report_on_series(const Workloads& workloads, const Arguments& arguments) {
  const store::ResultSeries series = store::read_result_series(arguments.operands);
  for (const std::string& warning : series.warnings) report_warning(warning);
  if (is_fleet(series.files, arguments)) return report_on_fleet(series, workloads, arguments);
  analysis::Report report =
      analysis::make_report(store::read_result_files({series.files.back().path}), workloads,
                            read_gate(arguments, kMeteredCosts));
  report.history = analysis::find_history(series.files, read_history_rules(arguments));
  report.history->warnings = series.warnings;
  return report;
}

int run_report(const Workloads& workloads, const Arguments& arguments) {
  read_history_rules(arguments);  // A bad option is refused before any file is read.
  if (arguments.has("history") && (arguments.has("fleet") || arguments.has("hosts")))
    throw InputError("--history cannot go with --fleet or --hosts");
  Paths paths;
  if (arguments.has("hosts")) paths.reads("--hosts", arguments.get("hosts"));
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
  Options judging = only(gate_options(), {"tolerance"}) + only(history_options(), {"machine"}) +
                    only(fleet_options(), {"hosts"});
  reword(judging, "tolerance", "The least change that counts [5%; 2% in a trend; 10% in a fleet]");
  return {"report",
          "Draw result files as one HTML page",
          "bench report results.json -o report.html",
          Options{out_option("Where to write the page"),
                  {"history", "",
                   "Draw the trends, and only the last file in full, as for a folder", "Output"},
                  {"fleet", "", "Draw the hosts as a grid, whatever their runs' dates and labels",
                   "Output"}} +
              judging,
          "The page needs no network. Given two runs of the same cases, the older first, it also "
          "compares them. Given 6 or more, or a folder, it draws each case's trend and marks the "
          "steps. Given one run of 3 hosts or more, it draws them as a grid, the worst first.",
          [workloads](const Arguments& arguments) { return run_report(workloads, arguments); },
          {{"FILE...", "Result files, or a folder of them to take by date"}}};
}

}  // namespace bench::cli
