// What `threshold` and `pick` share: the options and remarks of a run that sets devices,
// implementations or thread counts against each other.
#pragma once

#include <vector>

#include "cli/options.hpp"
#include "studies/head_to_head.hpp"

namespace bench::cli {

Options rivalry_options(const Description& workload);

/// The request, with short rounds and the host's clock. Its devices are empty unless they were
/// named.
runner::Request read_rivalry(const Description& workload, const Arguments& arguments);

/// The first GPU if there is one that all of the request's implementations run on, or else the CPU.
std::string device_for_impls(const Description& workload, const runner::Request& request);

studies::HeadToHead::Rules read_head_to_head_rules(const Arguments& arguments);

/// Says on standard error whether the times of these results include transfers.
void report_transfers(const std::vector<Result>& results);

/// If the run was interrupted, says on standard error that this is why no answer is printed.
void report_interruption();

}  // namespace bench::cli
