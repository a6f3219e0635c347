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

  std::vector<Command> commands;
  for (const auto& workload : workloads) commands.push_back(workload_command(workload));
  commands.insert(
      commands.end(),
      {list_command(workloads), devices_command(), health_command(), new_command(workloads),
       check_command(workloads), threshold_command(workloads), pick_command(workloads),
       run_command(workloads), merge_command(), compare_command(), ab_command(workloads),
       bisect_command(workloads), history_command(), fleet_command(), energy_command(),
       thermal_command(workloads), report_command(workloads)});
  return dispatch(argc, argv, commands, build);
}

int main(int argc, char** argv, const Workloads& own, const BuildInfo& build) {
  return cli::with_errors_reported(
      [&] { return cli::run_program(argc, argv, workloads::built_in(), own, build); });
}

}  // namespace bench
