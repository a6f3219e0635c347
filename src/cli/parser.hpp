#pragma once

#include <vector>

#include "cli/command.hpp"

namespace bench::cli {

/// Runs the command that the arguments name, or prints help. Returns the exit code. Any error
/// becomes one line on standard error.
int dispatch(int argc, const char* const* argv, const std::vector<CommandGroup>& groups,
             const BuildInfo& build);

}  // namespace bench::cli
