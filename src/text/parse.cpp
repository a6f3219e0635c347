#include "text/parse.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "bench/errors.hpp"
#include "text/strings.hpp"

namespace bench {

long double parse_number(std::string_view text) {
  if (text.empty()) throw InputError("a number is missing");
  const char* end = text.data() + text.size();
  long double value = 0;
  const auto parsed = std::from_chars(text.data() + (text[0] == '+' ? 1 : 0), end, value);
  if (parsed.ec == std::errc::result_out_of_range) {
    throw InputError(fmt::format("{} is out of range", text));
  }
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(value)) {
    throw InputError(fmt::format("'{}' is not a number", text));
  }
  return value;
}

long double parse_whole_number(std::string_view text) {
  const long double value = parse_number(text);
  if (value != std::floor(value)) throw InputError(fmt::format("{} is not a whole number", text));
  return value;
}

std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max) {
  const long double value = parse_whole_number(text);
  if (value < static_cast<long double>(min) || value > static_cast<long double>(max))
    throw InputError(fmt::format("{} is out of range; it must be from {} to {}", text, min, max));
  return static_cast<std::int64_t>(value);
}

double parse_duration(std::string_view text) {
  constexpr double kLongestS = 1e7;
  const std::size_t unit_at = std::min(text.find_first_not_of("0123456789.+-eE"), text.size());
  const std::string unit = trim(text.substr(unit_at));
  const std::map<std::string, long double> scales{
      {"us", 1e-6L}, {"µs", 1e-6L}, {"ms", 1e-3L}, {"", 1}, {"s", 1}, {"min", 60}, {"h", 3600}};
  if (unit_at == 0 || !scales.contains(unit)) {
    throw InputError(
        fmt::format("'{}' is not a duration such as 500us, 1.5ms, 3s, 10min or 2h", text));
  }
  const auto seconds = static_cast<double>(parse_number(text.substr(0, unit_at)) * scales.at(unit));
  if (seconds <= 0 || seconds > kLongestS) {
    throw InputError(fmt::format("{} is out of range; it must be above 0 and at most 1e7 s", text));
  }
  return seconds;
}

double parse_duration_or_zero(std::string_view text) {
  const std::string_view unit = text.substr(std::min(text.find_first_not_of("0."), text.size()));
  const bool zero =
      text.starts_with('0') && (unit.empty() || unit == "s" || unit == "ms" || unit == "us");
  return zero ? 0 : parse_duration(text);
}

double parse_percentage(std::string_view text) {
  // A bare 0.5 could mean half, or half a percent.
  if (!text.ends_with('%'))
    throw InputError(fmt::format("'{}' has no % sign; write a percentage, such as 2%", text));
  const long double percent = parse_number(text.substr(0, text.size() - 1));
  if (percent <= 0 || percent >= 100) {
    throw InputError(fmt::format("'{}' is not a percentage between 0% and 100%, such as 2%", text));
  }
  return static_cast<double>(percent / 100);
}

double parse_temperature(std::string_view text) {
  for (const std::string_view unit : {"C", "°"}) {
    if (text.ends_with(unit)) text.remove_suffix(unit.size());
  }
  const auto degrees = static_cast<double>(parse_number(trim(text)));
  if (!is_plausible_temperature(degrees))
    throw InputError(fmt::format("{} is out of range; it must be from -40 to 150 °C", text));
  return degrees;
}

}  // namespace bench
