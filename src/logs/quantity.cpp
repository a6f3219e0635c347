#include "logs/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "text/strings.hpp"

namespace bench::logs {
namespace {

constexpr std::size_t kLongestUnit = 16;

bool is_mark(char letter) {
  return letter == '.' || letter == ',' || letter == '\'' || letter == ' ';
}

// Leaves at most one mark, a decimal point. Any other must be followed by three digits.
std::optional<std::string> without_thousands_marks(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  const bool has_point = last != text.npos && text.find(text[last]) == last;
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (has_point && i == last) {
      plain += '.';
    } else if (!is_mark(text[i])) {
      plain += text[i];
    } else if (count_digits(text.substr(i + 1)) != 3 || (has_point && i > last)) {
      return std::nullopt;
    }
  }
  return plain;
}

std::optional<double> number_of(std::string_view text) {
  const auto exactly = [](std::string_view plain) -> std::optional<double> {
    double value = 0;
    const auto parsed = std::from_chars(plain.begin(), plain.end(), value);
    const bool whole = parsed.ec == std::errc() && parsed.ptr == plain.end();
    return whole && std::abs(value) < 1e30 ? std::optional(value) : std::nullopt;
  };
  if (text.starts_with('+')) text.remove_prefix(1);
  if (const std::optional<double> value = exactly(text)) return value;
  const auto plain = without_thousands_marks(replace_all(text, "\u2212", "-"));
  return plain ? exactly(*plain) : std::nullopt;
}

// A label or a unit with one of these in it is a sign that the line was split at the wrong places.
bool has_separator(std::string_view text) {
  return !text.empty() &&
         (text.find_first_of(",;|\t") != text.npos || text.find("  ") != text.npos);
}

}  // namespace

std::optional<Quantity> parse_quantity(std::string_view field) {
  Quantity quantity;
  if (!field.empty() && is_letter(field.front())) {
    const std::size_t sign = field.find_first_of("=:@");
    if (sign == field.npos) return std::nullopt;
    quantity.label = trimmed(field.substr(0, sign));
    field = trimmed(field.substr(sign + 1));
  }
  if (field.ends_with(':')) field.remove_suffix(1);
  std::size_t end = field.size();
  while (end > 0 && !is_digit(field[end - 1])) --end;
  if (end == 0) return std::nullopt;
  if (field.substr(end).starts_with('.')) ++end;
  quantity.unit = trimmed(field.substr(end));
  if (quantity.unit.size() > kLongestUnit || has_separator(field.substr(end)) ||
      has_separator(quantity.label))
    return std::nullopt;
  const std::optional<double> value = number_of(field.substr(0, end));
  if (!value) return std::nullopt;
  quantity.value = *value;
  return quantity;
}

int count_digit_groups(std::string_view field) {
  int groups = 0;
  for (std::size_t i = 0; i < field.size(); ++i) {
    if (is_digit(field[i]) && (i == 0 || !is_digit(field[i - 1]))) ++groups;
  }
  return groups;
}

bool is_missing(std::string_view field) {
  constexpr std::array<std::string_view, 8> kWords{"",     "-",   "na",   "n/a",
                                                   "#n/a", "nan", "null", "none"};
  if (field.starts_with('[')) return std::ranges::none_of(field, is_digit);
  return field.size() <= 4 && std::ranges::count(kWords, lower_case(std::string(field))) > 0;
}

}  // namespace bench::logs
