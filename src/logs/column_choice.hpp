// The fourth step in reading a log: which columns to use. What is ambiguous is refused, with the
// option that settles it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "logs/columns.hpp"
#include "logs/log_options.hpp"
#include "logs/names.hpp"

namespace bench::logs {

/// It points into the columns that it was chosen from. A pointer is null if there is no such
/// column.
struct ColumnChoice {
  const Column* time = nullptr;
  TimeScale time_scale{};
  const Column* temperature = nullptr;
  TemperatureUnit temperature_unit = kCelsius;

  /// Rows that differ in any of these three are different series.
  std::vector<const Column*> device{};
  const Column* load = nullptr;
  const Column* repeat = nullptr;

  const Column* phase = nullptr;
  std::vector<std::pair<const Column*, std::string>> conditions{};
};

/// Throws `InputError`.
ColumnChoice choose_columns(const std::vector<Column>& columns, const LogOptions& options);

}  // namespace bench::logs
