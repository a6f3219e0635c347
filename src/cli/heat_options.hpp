// The options of `bench thermal` that say how to heat a device.
#pragma once

#include "cli/options.hpp"
#include "logs/log_options.hpp"
#include "studies/heat_study.hpp"

namespace bench::cli {

Options heating_options();

/// Throws `InputError`.
studies::HeatSettings read_heat_settings(const Arguments& arguments);

/// The options of `thermal --fit`.
Options fitting_options();
logs::LogOptions read_log_options(const Arguments& arguments);
std::optional<Interval> read_window(const Arguments& arguments);

}  // namespace bench::cli
