// Numbers with their units, as people read them. Nothing here depends on the locale.
#pragma once

#include <string>
#include <string_view>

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

}  // namespace bench
