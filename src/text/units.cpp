#include "text/units.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace bench {
namespace {

// Where three significant digits round up to the next power of ten.
constexpr double kRoundsUp = 0.9995;

std::string format_digits(double value, std::chars_format format, int decimals) {
  std::array<char, 400> digits{};  // Holds the largest double in full.
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, format, decimals).ptr};
}

std::string format_small(double value, const std::string& unit) {
  const double size = std::abs(value);
  if (size >= kRoundsUp || size == 0) return format_number(value) + " " + unit;
  if (size >= kRoundsUp * 1e-3) return format_number(value * 1e3) + " m" + unit;
  if (size >= kRoundsUp * 1e-6) return format_number(value * 1e6) + " µ" + unit;
  return format_number(value * 1e9) + " n" + unit;
}

}  // namespace

std::string format_number(double value) {
  const double size = std::abs(value);
  int decimals = 0;
  for (double limit = 100 * kRoundsUp; size > 0 && size < limit && decimals < 9; limit /= 10) {
    ++decimals;
  }
  return format_digits(value, std::chars_format::fixed, decimals);
}

std::string format_duration(double seconds) { return format_small(seconds, "s"); }

std::string format_energy(double joules) {
  return joules >= 1 ? format_scaled(joules, "J") : format_small(joules, "J");
}

std::string format_scaled(double value, std::string_view unit) {
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P", "E"};
  std::size_t prefix = 0;
  for (; value >= kRoundsUp * 1e3 && prefix + 1 < kPrefixes.size(); ++prefix) value /= 1e3;
  return format_number(value) + " " + kPrefixes[prefix] + std::string(unit);
}

std::string format_percent(double fraction) {
  const double size = std::abs(fraction);
  const int decimals = size < 0.0995 ? (size < 0.000995 ? 2 : 1) : 0;
  return format_digits(fraction * 100, std::chars_format::fixed, decimals) + "%";
}

std::string format_change(double ratio) {
  return (ratio >= 1 ? "+" : "") + format_percent(ratio - 1);
}

std::string format_count(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string format_error(double error) {
  return error == 0 ? "0" : format_digits(error, std::chars_format::scientific, 1);
}

}  // namespace bench
