// Other programs' temperature logs. There is no parser for any one program. A log goes through five
// steps, each in the file of that name: rows, layout, columns, column_choice and samples.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "logs/log_options.hpp"
#include "model/heat.hpp"

namespace bench::logs {

struct TemperatureLog {
  std::vector<HeatRun> runs;  ///< Unfitted. A log of several GPUs or repeats has one for each.
  std::vector<std::string> warnings;
};

/// Reads a table of times and temperatures, or a result file of `bench thermal`. Throws
/// `InputError`.
TemperatureLog read_temperature_log(const std::string& path, const LogOptions& options);

/// The same for the text of a table. Its errors do not name the file.
TemperatureLog parse_temperature_log(std::string_view text, const LogOptions& options);

}  // namespace bench::logs
