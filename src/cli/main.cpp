#include <string_view>

#include "cli/commands.hpp"
#include "cli/parser.hpp"
#include "runner/worker.hpp"
#include "workloads/registry.hpp"

namespace bench {

int main(int argc, char** argv, const Workloads& own) {
  const Workloads all = workloads::registered(own);
  if (argc == 2 && std::string_view(argv[1]) == runner::kWorkerArgument) return runner::serve(all);

  std::vector<cli::Command> commands;
  for (const auto& workload : all) commands.push_back(cli::workload_command(workload));
  commands.push_back(cli::list_command(all));
  commands.push_back(cli::devices_command());
  return cli::dispatch(argc, argv, commands);
}

}  // namespace bench
