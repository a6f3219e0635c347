// Numbers and names as people read them. Nothing here depends on the locale.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// Three significant digits, or all the digits before the point if there are more.
std::string format_number(double value);

/// "5.05 ms"
std::string format_duration(double seconds);

/// "2.41 J" or "310 µJ"
std::string format_energy(double joules);

/// "58.8 TFLOP/s" or "87.0 MB": prefixes are powers of ten.
std::string format_scaled(double value, std::string_view unit);

/// "1.2%" for 0.012.
std::string format_percent(double fraction);

/// "+1.2%" for 1.012.
std::string format_change(double ratio);

/// "1 case" or "2 cases".
std::string format_count(std::size_t count, std::string_view noun);

/// "1.2e-07"
std::string format_error(double error);

/// Without the white space at its ends.
std::string trim(std::string_view text);

/// Splits at every `separator`, keeps empty parts, and trims the spaces around each.
std::vector<std::string> split(std::string_view text, char separator);

/// Of the letters A to Z.
std::string lower_case(std::string text);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The candidate that `word` is likely a misspelling of, or empty if none is close.
std::string closest(std::string_view word, const std::vector<std::string>& candidates);

/// The end of a complaint about `word`: "did you mean 'x'?", or else "choose from x, y".
std::string suggest(std::string_view word, const std::vector<std::string>& candidates);

/// "--observe-every" for "observe_every".
std::string flag_name(std::string_view name);

}  // namespace bench
