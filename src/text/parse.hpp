// Quantities as users type them. Each function throws `InputError` with the cause.
#pragma once

#include <cstdint>
#include <string_view>

namespace bench {

/// A finite number. The type holds every 64-bit integer exactly.
long double parse_number(std::string_view text);

/// The same, without a fraction. "1e3" is whole.
long double parse_whole_number(std::string_view text);

/// A whole number from `min` to `max`.
std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max);

/// Seconds, above zero: "250us", "1.5ms", "3s", "3", "10min" or "2h".
double parse_duration(std::string_view text);

/// The same, or zero.
double parse_duration_or_zero(std::string_view text);

/// A reading outside this range comes from a faulty sensor.
inline bool is_plausible_temperature(double degrees_c) {
  return degrees_c >= -40 && degrees_c <= 150;
}

/// Degrees Celsius, from "65", "65C" or "65°C". They must be plausible for a chip.
double parse_temperature(std::string_view text);

/// A fraction between 0 and 1, from "2%".
double parse_percentage(std::string_view text);

}  // namespace bench
