// A time that is written as a clock shows it, perhaps with a date.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bench::logs {

inline constexpr double kHourS = 3600;
inline constexpr double kDayS = 24 * kHourS;

struct Timestamp {
  std::string date{};   ///< As it was written. Empty if there is none, or if `seconds` includes it.
  double seconds = 0;   ///< Since midnight, or the start of the hour if it has no hours.
  double period_s = 0;  ///< When `seconds` goes back to zero, or 0 if it never does.

  /// Like "10:26". It was read as minutes and seconds, but could as well be hours and minutes.
  bool is_ambiguous = false;

  /// It has no word or number that may belong to something else, such as the next column.
  bool is_only_a_time = true;
};

/// Reads the field by a `strptime` format, in which seconds may have a fraction. Without a format,
/// it reads "2023/07/14 10:10:26.905", "Fri Jul 14 10:10:26 UTC 2023", "20230714101026",
/// "1:10:26 PM", "0 days 00:10:26", "10:26.9" and the like.
std::optional<Timestamp> parse_timestamp(std::string_view field, const std::string& format);

}  // namespace bench::logs
