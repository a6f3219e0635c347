#pragma once

#include "bench/bench.hpp"
#include "cli/command.hpp"

namespace bench::cli {

Command workload_command(const std::shared_ptr<const Workload>& workload);

/// A command that does nothing until it is given a form for each workload.
Command for_any_workload(const std::string& name, const std::string& summary,
                         const std::string& example);

/// What a command does for any one workload.
struct Form {
  std::function<std::vector<Option>(const Description&)> options;
  std::string footer;
  std::function<int(const Workload&, const Arguments&)> run;
  std::vector<Operand> operands{};
  OperandsFor operands_for{};
};

/// `command`, with this form for each of the workloads and for any Python file.
Command with_forms(Command command, const Workloads& workloads, const Form& form);

Command list_command(const Workloads& workloads);
Command devices_command();
Command health_command();
Command new_command(const Workloads& workloads);
Command threshold_command(const Workloads& workloads);
Command pick_command(const Workloads& workloads);
Command check_command(const Workloads& workloads);
Command run_command(const Workloads& workloads);
Command merge_command(const Workloads& workloads);
Command compare_command();
Command ab_command(const Workloads& workloads);
Command bisect_command(const Workloads& workloads);
Command history_command();
Command fleet_command();
Command energy_command();
Command thermal_command(const Workloads& workloads);
Command report_command(const Workloads& workloads);

/// `bench::main`, with `built_in` in place of the library's workloads. `build` is that of `own`.
int run_program(int argc, char** argv, const Workloads& built_in, const Workloads& own,
                const BuildInfo& build);

}  // namespace bench::cli
