// What the words in a column's name, or after a number, say about it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench::logs {

struct TimeUnit {
  std::string_view symbol;
  double seconds = 1;
};

/// Degrees Celsius are (value − freezing) × degree_c.
struct TemperatureUnit {
  std::string_view symbol;
  double freezing = 0;
  double degree_c = 1;
};

inline constexpr TemperatureUnit kCelsius{"°C"};

/// The name's ASCII letters and digits, in lower case. They survive a change of encoding.
std::string letters_and_digits(std::string_view name);

/// The name's words in lower case: "Time (mS)" has "time" and "ms".
std::vector<std::string> words_of(std::string_view name);

// These take a unit by itself, in any spelling or letter case: "mS", "mins", "°F" or "'C".
std::optional<TimeUnit> time_unit(std::string_view unit);
std::optional<TemperatureUnit> temperature_unit(std::string_view unit);

// These find the unit in a name: "Time (mS)", "timeMs" or "tempf".
std::optional<TimeUnit> time_unit_in(std::string_view name);
std::optional<TemperatureUnit> temperature_unit_in(std::string_view name);

bool names_a_time(std::string_view name);
bool names_a_temperature(std::string_view name);

/// Whether it names a power, a frequency or a share.
bool names_another_quantity(std::string_view name);

/// Whether it is only a unit, such as "°C", "[ms]" or "MHz".
bool is_unit(std::string_view text);

}  // namespace bench::logs
