#pragma once

#include "bench/bench.hpp"
#include "cli/command.hpp"

namespace bench::cli {

Command workload_command(const std::shared_ptr<const Workload>& workload);
Command list_command(const Workloads& workloads);
Command devices_command();

}  // namespace bench::cli
