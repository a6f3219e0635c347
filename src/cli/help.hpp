// The text of --help. scripts/completion.bash reads it, and so relies on its layout.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace bench::cli {

/// The list of workloads and commands, in at most `width` columns.
std::string program_help(const std::vector<CommandGroup>& groups, std::size_t width);

/// The operands and options of one command, which is typed as `name`, such as "bench pick matmul".
std::string command_help(const Command& command, const std::string& name, std::size_t width);

}  // namespace bench::cli
