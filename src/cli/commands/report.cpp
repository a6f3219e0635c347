#include "analysis/report.hpp"
#include "cli/commands/commands.hpp"
#include "cli/gate.hpp"
#include "cli/paths.hpp"
#include "render/html/page.hpp"
#include "store/result_reader.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

int run_report(const Workloads& workloads, const Arguments& arguments) {
  const Comparison rules = read_gate(arguments);
  Paths paths;
  for (const std::string& path : arguments.operands) paths.reads("results " + path, path);
  const std::optional<OutputFile> page = paths.writes(arguments, "out");
  if (!page) throw InputError("say where the page goes, as in -o report.html");
  // With `-o *.json`, the shell would have the page replace the first of the results.
  if (lower_case(page->path()).ends_with(".json"))
    page->fail("the page is HTML, and that is the name of a result file");
  paths.check();
  std::vector<ResultFile> files = store::read_result_files(arguments.operands);
  page->write(render::html::html_page(analysis::make_report(std::move(files), workloads, rules)));
  return kDone;
}

}  // namespace

Command report_command(const Workloads& workloads) {
  return {"report",
          "Draw result files as one HTML page",
          "Commands",
          Options{out_option("Where to write the page")} + only(gate_options(), {"tolerance"}),
          "The page needs no network. Given two runs of the same cases, the older first, it also "
          "compares them.",
          [workloads](const Arguments& arguments) { return run_report(workloads, arguments); },
          {{"FILE...", "Result files"}}};
}

}  // namespace bench::cli
