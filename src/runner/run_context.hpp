#pragma once

#include "cli/command.hpp"
#include "runner/plan.hpp"

namespace bench::cli {

/// Describes this build and this machine, as of now.
RunContext describe_run(const Arguments& arguments, const runner::Plan& plan);

}  // namespace bench::cli
