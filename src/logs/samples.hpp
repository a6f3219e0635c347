// The last step in reading a log: the chosen columns of every row become samples.
#pragma once

#include <string_view>

#include "logs/column_choice.hpp"
#include "logs/temperature_log.hpp"

namespace bench::logs {

/// Throws `InputError`.
TemperatureLog read_samples(std::string_view text, const Layout& layout, const ColumnChoice& choice,
                            const LogOptions& options);

}  // namespace bench::logs
