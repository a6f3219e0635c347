#pragma once

#include <string>
#include <vector>

#include "model/heat.hpp"

namespace bench::logs {

struct TemperatureLog {
  std::vector<HeatRun> runs;  ///< Unfitted. A log of several GPUs or repeats has one for each.
  std::vector<std::string> warnings;
};

/// Reads a log of temperatures: our own JSON or CSV, nvidia-smi's CSV, or two plain columns.
/// `column` names the one to take, if not empty. Throws `InputError`.
TemperatureLog read_temperature_log(const std::string& path, const std::string& column);

/// The same for the text of a CSV file. Its errors do not name the file.
TemperatureLog parse_temperature_log(const std::string& text, const std::string& column);

}  // namespace bench::logs
