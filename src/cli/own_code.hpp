// The options for users' own files, and the workloads that those define.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "external/tools.hpp"

namespace bench::cli {

/// `--python` and `--cflags`.
Options tool_options();

/// `arguments` must be without the workload's parameters. Throws `InputError`.
external::Tools read_tools(const Arguments& arguments);

/// The same from a command line that cannot be parsed yet, since its flags come from a Python file.
external::Tools find_tools(const std::vector<std::string>& words);

bool is_workload_file(const std::string& word);

/// Imports the file in another process. Throws `InputError` and `UnavailableError`.
std::shared_ptr<const Workload> open_workload_file(const std::string& path,
                                                   const external::Tools& tools);

/// Sets the request's implementations, and its workload's file if there is one.
void read_code(const Description& workload, const Arguments& arguments, runner::Request& request);

}  // namespace bench::cli
