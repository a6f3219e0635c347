// The options that say what to measure and how: their declarations, and their meaning.
#pragma once

#include <vector>

#include "bench/workload.hpp"
#include "cli/command.hpp"
#include "io/grid.hpp"
#include "runner/request.hpp"

namespace bench::cli {

/// The workload's parameters, and the options that choose its cases.
std::vector<Option> case_options(const Description& workload);

/// The options that say how cases are measured.
std::vector<Option> method_options();

Option format_option();
Option sysfs_option();

// These throw `InputError`, naming the option.
runner::Request read_request(const Description& workload, const Arguments& arguments);
io::Format read_format(const Arguments& arguments);
std::string read_sysfs_root(const Arguments& arguments);

}  // namespace bench::cli
