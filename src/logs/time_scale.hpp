// How the values of a column of times become seconds.
#pragma once

#include <optional>
#include <string>

#include "logs/columns.hpp"
#include "logs/timestamp.hpp"

namespace bench::logs {

struct TimeScale {
  std::optional<double> unit_s;  ///< For numbers. Without it, the values are timestamps.
  std::string format;            ///< For `parse_timestamp`.
  std::string description;       ///< "ms", "Unix time in s" or "clock time".
  bool is_assumed = false;       ///< Nothing gives the unit, and the steps suit seconds.
};

/// What `--time-format` says: a unit, or a format for `strptime`. Throws `InputError`.
TimeScale parse_time_format(const std::string& text);

/// The scale that the column's name and values show. Throws `InputError` if they leave it in doubt.
TimeScale find_time_scale(const Column& column);

/// Whether the column's numbers could only be times, which is so for seconds since 1970.
bool has_unix_times(const Column& column);

/// Reads the times of one series, in order.
class SeriesClock {
 public:
  explicit SeriesClock(const TimeScale& scale) : scale_(&scale) {}

  /// Seconds since a fixed moment, or empty if the text is not a time. Throws `InputError` if the
  /// date jumps.
  std::optional<double> seconds(const std::string& text);

 private:
  const TimeScale* scale_;
  std::optional<Timestamp> last_;
  double passed_s_ = 0;  // The days or hours that the clock has gone round.
};

}  // namespace bench::logs
