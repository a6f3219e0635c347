#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"

namespace bench::cli {

Command list_command(const Workloads& workloads) {
  const auto run = [workloads](const Arguments& arguments) {
    render::WorkloadList list;
    for (const auto& workload : workloads) list.workloads.push_back(workload->describe());
    read_format(arguments, formats_with(&render::Format::workloads))
        .workloads(list, standard_output());
    return kDone;
  };
  return {"list",
          "List the workloads",
          "bench list --format json",
          {format_option(formats_with(&render::Format::workloads))},
          "",
          run};
}

}  // namespace bench::cli
