#pragma once

#include <string>
#include <vector>

#include "bench/build_info.hpp"
#include "model/run_context.hpp"
#include "runner/plan.hpp"

namespace bench::runner {

/// Which program was started, and how.
struct Invocation {
  BuildInfo build{};
  std::vector<std::string> command{};
  std::vector<std::string> option_order{};
  std::string label{};
};

/// Describes this build and this machine, as of now.
RunContext describe_run(const Invocation& invocation, const Plan& plan);

}  // namespace bench::runner
