#pragma once

#include <memory>
#include <vector>

#include "bench/build_info.hpp"
#include "bench/workload.hpp"

namespace bench {

using Workloads = std::vector<std::shared_ptr<const Workload>>;

/// The whole command line, for the built-in workloads and `own`. Returns the exit code.
/// Cases run in a second copy of the program, so call this first thing, with the same workloads.
/// Results record `build`, which by default is that of the caller.
int main(int argc, char** argv, const Workloads& own = {}, const BuildInfo& build = kThisBuild);

}  // namespace bench
