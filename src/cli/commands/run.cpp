#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/plan_run.hpp"
#include "cli/suite_plan.hpp"
#include "runner/resume.hpp"
#include "runner/run_context.hpp"
#include "runner/selection.hpp"
#include "store/result_reader.hpp"
#include "text/units.hpp"

namespace bench::cli {
namespace {

int run_suite(Workloads workloads, const Arguments& typed) {
  const store::Suite suite = store::read_suite(typed.operands.front());
  const Arguments arguments = with_whole_run_options(suite, typed);
  const render::Format& format = read_format(arguments, result_formats());
  Paths paths;
  const std::optional<OutputFile> file = paths.writes(arguments, "out");
  const std::optional<PlotFile> plot = PlotFile::from(arguments, paths);
  if (arguments.has("resume") && (!file || file->is_stream()))
    throw InputError("--resume needs the file to go on with: give it as -o FILE");
  paths.check();  // Now too, since a bad path outranks a device that the plan finds missing.
  runner::Plan plan = plan_suite(suite, workloads, arguments, paths);
  paths.check();
  runner::take_shard(plan, suite.name, arguments.get("shard", "1/1"));
  if (plan.jobs.empty()) report_note("this shard has no cases");

  const RunContext context = runner::describe_run(arguments.invocation, plan);
  if (arguments.has("dry_run")) return list_plan(plan, context, format);
  runner::Recorder recorder(context, file);
  if (arguments.has("resume") && file->exists()) {
    const std::size_t done = runner::resume(store::read_result_file(file->path()), plan, recorder);
    report_note("resuming with " + std::to_string(done) + " of " +
                format_count(plan.jobs.size(), "case") + " done");
    if (std::ranges::any_of(recorder.results(),
                            [](const Result& result) { return result.origin != nullptr; }))
      report_warning(file->path() +
                     " has results from another machine or build, or with another label, which "
                     "keep their own context");
  }
  // Even an empty shard writes its file, so that a stale one is replaced.
  if (plan.jobs.empty()) recorder.note_start({});
  return run_plan(plan, workloads, std::move(recorder), format, plot);
}

}  // namespace

Command run_command(const Workloads& workloads) {
  Options options = setting_options() + method_options() + whole_run_options();
  std::erase_if(options, [](const Option& option) {
    return option.name == "input" || option.name.starts_with("save_");
  });
  return {
      "run",
      "Run a suite of cases",
      "bench run ci -o results.json",
      options,
      "An option given here overrides the suite's. A suite looks like this:\n"
      R"(  {"cases": [{"workload": "matmul", "params": {"size": "64:1024:x2"}, "device": "cpu"}]})",
      [workloads](const Arguments& arguments) { return run_suite(workloads, arguments); },
      {suite_operand()}};
}

}  // namespace bench::cli
