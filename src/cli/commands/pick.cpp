#include <fmt/core.h>

#include <set>

#include "analysis/threshold.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/device_pair.hpp"
#include "cli/paths.hpp"
#include "cli/progress.hpp"
#include "files/standard_output.hpp"
#include "platform/inventory.hpp"
#include "process/interrupt.hpp"
#include "runner/sweep.hpp"

namespace bench::cli {
namespace {

void require_one_case(const Workload& workload, const runner::Request& request) {
  std::set<std::string> impls;
  for (const Implementation& impl : request.impls) impls.insert(impl.name);
  const std::size_t cases = runner::expand_sweep(workload, request).size() * impls.size() *
                            request.caches.size() * request.transfers.size() *
                            std::max<std::size_t>(request.threads.size(), 1);
  if (cases == 1) return;
  throw InputError(
      fmt::format("pick takes one case, but this is a sweep of {}; use bench threshold", cases));
}

// If only one of them can run the case, that is the one.
const Result* better(const Result& a, const Result& b, const ThresholdPoint& point) {
  if (!a.timings) return b.timings ? &b : nullptr;
  return point.winner == Winner::b ? &b : &a;
}

void explain(const Result& a, const Result& b, const ThresholdPoint& point, Cost by) {
  const auto account = [by](const Result& result, std::optional<double> cost) {
    return result.spec.device.id +
           (cost ? " takes " + format_cost(*cost, by) : " cannot run it (" + result.reason + ")");
  };
  const bool tie = point.winner == Winner::tie;
  report_note(account(a, point.a) + ", and " + account(b, point.b) + (tie ? ": a tie" : ""));
}

int run_pick(const Workload& workload, const Arguments& arguments) {
  const Description description = workload.describe();
  runner::Request request = read_device_pair(description, arguments);
  request.first_defaults = true;
  const std::optional<OutputFile> file = checked_out_file(arguments, description);
  require_one_case(workload, request);

  if (platform::Inventory inventory(request.method.sysfs_root);
      !arguments.has("device") && inventory.cuda().devices.empty()) {
    request.devices = {"cpu"};
    runner::make_plan(workload, request);
    report_note("nothing was timed, and transfers were not counted: " + inventory.cuda().why_none);
    if (file) report_warning(file->path() + " was not written");
    print("cpu\n");
    return kDone;
  }

  const runner::Plan plan = runner::make_plan(workload, request);
  ProgressDisplay progress;
  runner::Session session({runner::describe_run(arguments.invocation, plan), file}, progress);
  studies::HeadToHead head_to_head(session, plan, read_head_to_head_rules(arguments));
  bool complete = false;
  session.attempt([&] { complete = head_to_head.measure(plan); });
  session.finish(complete);
  if (complete) {
    const std::vector<Result> results = head_to_head.results();
    const ThresholdPoint point = analysis::compare_pair(results[0], results[1], head_to_head.by());
    explain(results[0], results[1], point, head_to_head.by());
    report_transfers(results);
    if (const Result* winner = better(results[0], results[1], point))
      session.attempt([&] { print(winner->spec.device.id + "\n"); });
  }
  return session.exit_code(false);
}

}  // namespace

Command pick_command(const Workloads& workloads) {
  return with_forms(
      for_any_workload("pick", "Print the faster of two devices for one case"), workloads,
      {device_pair_options, "It prints A on a tie, and cpu if there is no GPU and none was named.",
       run_pick});
}

}  // namespace bench::cli
