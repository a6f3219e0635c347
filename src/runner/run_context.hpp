#pragma once

#include <string>
#include <vector>

#include "model/run_context.hpp"
#include "runner/plan.hpp"

namespace bench::runner {

/// How the program was started.
struct Invocation {
  std::vector<std::string> command{};
  std::vector<std::string> option_order{};
};

/// Describes this build and this machine, as of now.
RunContext describe_run(const Invocation& invocation, const Plan& plan);

}  // namespace bench::runner
