#include "analysis/history.hpp"

#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/history_options.hpp"
#include "cli/plot_file.hpp"
#include "model/case_filter.hpp"
#include "render/chart/history.hpp"
#include "render/table/history.hpp"
#include "store/result_series.hpp"

namespace bench::cli {
namespace {

[[noreturn]] void refuse_empty_history(const std::vector<ResultFile>& files,
                                       const HistoryRules& rules) {
  const CaseSpec* example = nullptr;
  for (const ResultFile& file : files) {
    for (const Result& result : file.results) {
      if (result.status == Status::skipped) continue;
      if (matches_filter(result.spec, rules.filter))
        throw InputError(std::string("no result has a figure for its ") + cost_noun(rules.by));
      if (example == nullptr) example = &result.spec;
    }
  }
  if (example == nullptr) throw InputError("the files hold no case that was run");
  throw InputError("--filter '" + rules.filter + "' matches no case; the first is '" +
                   full_name(*example) + "'");
}

int run_history(const Arguments& arguments) {
  const HistoryRules rules = read_history_rules(arguments);
  const render::Format& format = read_format(arguments, formats_with(&render::Format::history));
  Paths paths;
  for (const std::string& path : arguments.operands) paths.reads("the results", path);
  const std::optional<PlotFile> plot = PlotFile::from(arguments, paths);
  const store::ResultSeries series = store::read_result_series(arguments.operands);
  History history = analysis::find_history(series.files, rules);
  if (history.trends.empty()) refuse_empty_history(series.files, rules);
  history.warnings = series.warnings;
  format.history(history, standard_output());
  if (!format.for_people) {
    for (const std::string& remark : render::history_remarks(history)) report_note(remark);
  }
  for (const std::string& warning : history.warnings) report_warning(warning);
  if (plot) plot->draw(render::trend_figures(history));
  return kDone;
}

}  // namespace

Command history_command() {
  return {"history",
          "Find the runs at which cases became slower or faster",
          "bench history results/ --plot history.png",
          history_options() + Options{format_option(formats_with(&render::Format::history)),
                                      plot_option("each series and its steps")},
          "A step is a change that lasts for 3 runs or more. Exits 0 whatever it finds. Name each "
          "run with --label when you measure it.",
          run_history,
          {{"FILE...", "Result files, the oldest first, or a folder of them to take by date"}}};
}

}  // namespace bench::cli
