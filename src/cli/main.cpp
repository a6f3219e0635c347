#include <string_view>

#include "cli/commands/commands.hpp"
#include "cli/parser.hpp"
#include "process/interrupt.hpp"
#include "runner/worker.hpp"
#include "workloads/gauges/gauges.hpp"
#include "workloads/registry.hpp"

namespace bench {

int cli::run_program(int argc, char** argv, const Workloads& workloads) {
  process::ignore_write_signals();
  if (argc == 2 && std::string_view(argv[1]) == runner::kWorkerArgument)
    return runner::serve(workloads::with_gauges(workloads));

  std::vector<Command> commands;
  for (const auto& workload : workloads) commands.push_back(workload_command(workload));
  commands.insert(commands.end(),
                  {list_command(workloads), devices_command(), threshold_command(workloads),
                   pick_command(workloads), run_command(workloads), merge_command(),
                   compare_command(), ab_command(workloads), energy_command(),
                   thermal_command(workloads), report_command(workloads)});
  return dispatch(argc, argv, commands);
}

int main(int argc, char** argv, const Workloads& own) {
  return cli::run_program(argc, argv, workloads::registered(own));
}

}  // namespace bench
