#include "text/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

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

// Insertions, deletions and replacements, without regard to case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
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

std::string trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(kSpace) + 1));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    parts.push_back(trim(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return parts;
}

std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += separator;
    text += parts[i];
  }
  return text;
}

std::string closest(std::string_view word, const std::vector<std::string>& candidates) {
  std::string best;
  std::size_t least = std::min<std::size_t>(3, (word.size() + 2) / 2);
  for (const std::string& candidate : candidates) {
    if (const std::size_t distance = edit_distance(word, candidate); distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggest(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string best = closest(word, candidates);
  return best.empty() ? "choose from " + join(candidates, ", ") : "did you mean '" + best + "'?";
}

std::string flag_name(std::string_view name) {
  std::string flag = "--" + std::string(name);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

}  // namespace bench
