#include <string_view>

#include "cli/commands/commands.hpp"
#include "cli/errors.hpp"
#include "cli/parser.hpp"
#include "process/interrupt.hpp"
#include "runner/worker.hpp"
#include "workloads/gauges/gauges.hpp"
#include "workloads/registry.hpp"

namespace bench {

int cli::run_program(int argc, char** argv, const Workloads& built_in, const Workloads& own,
                     const BuildInfo& build) {
  process::ignore_write_signals();
  const Workloads workloads = workloads::combined(built_in, own);
  if (argc == 2 && std::string_view(argv[1]) == runner::kWorkerArgument)
    return runner::serve(workloads::with_gauges(workloads), build.optimised ? Workloads() : own);

  CommandGroup timed{.title = "Workloads", .commands = {}, .shows_examples = false};
  for (const auto& workload : workloads) timed.commands.push_back(workload_command(workload));
  const std::vector<CommandGroup> groups{
      std::move(timed),
      {"Time and check your own code",
       {new_command(workloads), check_command(workloads), list_command(workloads)}},
      {"Choose a device or an implementation",
       {pick_command(workloads), threshold_command(workloads)}},
      {"Run many cases, and show the results",
       {run_command(workloads), merge_command(workloads), report_command(workloads)}},
      {"Catch regressions",
       {ab_command(workloads), compare_command(), bisect_command(workloads), history_command()}},
      {"Measure energy and heat", {energy_command(), thermal_command(workloads)}},
      {"Examine machines", {devices_command(), health_command(), fleet_command()}}};
  return dispatch(argc, argv, groups, build);
}

int main(int argc, char** argv, const Workloads& own, const BuildInfo& build) {
  return cli::with_errors_reported(
      [&] { return cli::run_program(argc, argv, workloads::built_in(), own, build); });
}

}  // namespace bench
