#include <fmt/core.h>

#include "analysis/case_labels.hpp"
#include "analysis/change.hpp"
#include "analysis/compare.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/gate.hpp"
#include "cli/progress.hpp"
#include "cli/suite_plan.hpp"
#include "process/interrupt.hpp"
#include "runner/run_context.hpp"
#include "store/result_writer.hpp"
#include "studies/ab_test.hpp"
#include "text/parse.hpp"
#include "text/units.hpp"

namespace bench::cli {
namespace {

// Here --max-time is for the whole comparison, while the suite's is for one round.
runner::Plan plan_rounds(Workloads& workloads, Arguments arguments, Paths& paths) {
  arguments.options.erase("max_time");
  const store::Suite suite = store::read_suite(arguments.operands[2]);
  runner::Plan plan = plan_suite(suite, workloads, with_whole_run_options(suite, arguments), paths,
                                 {{"max_time", "50ms"}});
  std::erase_if(plan.jobs, [](const runner::Job& job) { return !job.is_possible(); });
  return plan;
}

bool alternate(studies::AbTest& ab_test, const runner::Plan& plan, std::optional<double> time_s,
               double tolerance) {
  const analysis::SuiteLabels labels(plan.specs());
  ProgressDisplay progress;
  progress.expect(plan.jobs.size());
  return ab_test.run(
      {time_s,
       [&](const std::vector<double>& before, const std::vector<double>& after) {
         using Evidence = studies::AbTest::Evidence;
         const Change change = analysis::paired_change(before, after);
         if (analysis::is_clear(change, tolerance, plan.jobs.size())) return Evidence::conclusive;
         return change.ratio > 1 + tolerance ? Evidence::looks_slower : Evidence::undecided;
       },
       [&](const runner::Job& job, std::size_t round, std::optional<double> left_s) {
         if (left_s) progress.end_in(*left_s);
         progress.begin_case(labels.name(job.planned.spec), job.method.stopping.max_time_s);
         const runner::Progress news{fmt::format("round {}", round + 1), std::nullopt};
         progress.update(&news);
       }});
}

// The machine is described as this process sees it. The other build's view may be of one core only,
// since its rounds can be pinned.
RunContext context_of_build(const RunContext& own, RunContext build) {
  build.command = own.command;
  build.option_order = own.option_order;
  build.date = own.date;
  build.host = own.host;
  build.devices = own.devices;
  return build;
}

std::vector<std::string> shortfalls(const std::vector<Result>& before,
                                    const Comparison& comparison) {
  std::vector<std::string> found;
  const analysis::SuiteLabels labels(analysis::specs_of(before));
  for (const Result& result : before) {
    if (result.status == Status::skipped)
      found.push_back(
          fmt::format("OLD cannot run {}: {}", labels.name(result.spec), result.reason));
  }
  const auto open = std::ranges::count_if(comparison.cases, [](const ComparedCase& item) {
    return item.change && item.verdict == Verdict::inconclusive;
  });
  if (open > 0)
    found.push_back("time ran out for " + format_count(open, "case") + "; raise --max-time");
  return found;
}

int run_ab(Workloads workloads, const Arguments& arguments) {
  Comparison rules = read_gate(arguments);
  rules.paired = true;
  const render::Format& format = read_format(arguments, formats_with(&render::Format::comparison));
  std::optional<double> time_s;
  with_option(arguments, "max_time",
              [&](const std::string& text) { time_s = parse_duration(text); });
  const studies::BenchBinary old_build(arguments.operands[0]);
  const studies::BenchBinary new_build(arguments.operands[1]);
  Paths paths;
  paths.reads("OLD_BINARY", arguments.operands[0]);
  paths.reads("NEW_BINARY", arguments.operands[1]);
  const std::array files{paths.writes(arguments, "save_old"), paths.writes(arguments, "save_new")};
  const runner::Plan plan = plan_rounds(workloads, arguments, paths);
  paths.check();
  const RunContext context = runner::describe_run(arguments.invocation, plan);

  std::map<std::string, Description> descriptions;
  for (const auto& workload : workloads)
    descriptions[workload->describe().name] = workload->describe();
  studies::AbTest ab_test(old_build, new_build, plan.jobs, descriptions);
  process::catch_interrupts();
  const bool complete = alternate(ab_test, plan, time_s, rules.tolerance);

  const std::array results{ab_test.results(0), ab_test.results(1)};
  for (std::size_t side = 0; side < 2; ++side) {
    if (!files.at(side) || results.at(side).empty()) continue;
    store::save_result_file(
        {"", complete, context_of_build(context, ab_test.context(side)), results.at(side)},
        *files.at(side));
  }
  if (!complete) {
    report_note("interrupted, so there is no verdict");
    return kInterrupted;
  }
  Comparison comparison = analysis::compare(results[0], results[1], rules);
  comparison.warnings = shortfalls(results[0], comparison);
  if (comparison.matched == 0 && !comparison.warnings.empty())
    throw InputError("no case matches: " + comparison.warnings.front());
  return print_verdict(comparison, format);
}

}  // namespace

Command ab_command(const Workloads& workloads) {
  const Options options =
      Options{{"max_time", "TIME", "Time allowed in all [18s, or more if a verdict needs it]",
               "Judging"}} +
      gate_options() +
      only(whole_run_options() + setting_options(),
           {"filter", "device", "impl", "threads", "cache", "transfer", "clock", "seed", "python",
            "cflags"}) +
      Options{{"save_old", "FILE", "Write the old build's results as JSON", "Output"},
              {"save_new", "FILE", "Write the new build's results as JSON", "Output"},
              sysfs_option()};
  return {"ab",
          "Alternate two builds over a suite, and say which cases got slower",
          "Commands",
          options,
          "Exits 1 if a case is slower or newly fails. This is the gate for shared machines.",
          [workloads](const Arguments& arguments) { return run_ab(workloads, arguments); },
          {{"OLD_BINARY", "A build of bench from before a change"},
           {"NEW_BINARY", "A build from after it"},
           suite_operand()}};
}

}  // namespace bench::cli
