// What `threshold` and `pick` share: the options and remarks of a run on two devices.
#pragma once

#include <vector>

#include "cli/options.hpp"
#include "studies/head_to_head.hpp"

namespace bench::cli {

Options device_pair_options(const Description& workload);

/// The request, with the defaults for comparing devices: two of them, short rounds and the host's
/// clock.
runner::Request read_device_pair(const Description& workload, const Arguments& arguments);

studies::HeadToHead::Rules read_head_to_head_rules(const Arguments& arguments);

/// Says on standard error whether the times of these results include transfers.
void report_transfers(const std::vector<Result>& results);

}  // namespace bench::cli
