// What `fleet` and `report` share.
#pragma once

#include "cli/options.hpp"
#include "model/fleet.hpp"

namespace bench::cli {

Options fleet_options();

/// Throws `InputError`, naming the option.
FleetRules read_fleet_rules(const Arguments& arguments);

}  // namespace bench::cli
