#include "logs/timestamp.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "logs/calendar.hpp"
#include "logs/quantity.hpp"
#include "text/strings.hpp"

namespace bench::logs {
namespace {

constexpr std::size_t kLongestTimestamp = 100;

// The next two functions remove what they read from the start of the text.
double take_digits(std::string_view& text, std::size_t count) {
  double value = 0;
  for (const char digit : text.substr(0, count)) value = 10 * value + (digit - '0');
  text.remove_prefix(count);
  return value;
}

double take_fraction(std::string_view& text, std::string_view marks = ".,") {
  if (text.size() < 2 || marks.find(text[0]) == marks.npos || !is_digit(text[1])) return 0;
  text.remove_prefix(1);
  const std::size_t count = count_digits(text);
  return take_digits(text, count) / std::pow(10, count);
}

// "+01:00", "-0500" or "+01", in seconds.
std::optional<double> utc_offset_s(std::string_view word) {
  if (!word.starts_with('+') && !word.starts_with('-')) return std::nullopt;
  const std::string plain = replace_all(word.substr(1), ":", "");
  std::string_view digits = plain;
  if (count_digits(digits) != digits.size() || (digits.size() != 2 && digits.size() != 4))
    return std::nullopt;
  const double hours = take_digits(digits, 2);
  return (word[0] == '-' ? -1 : 1) * (kHourS * hours + 60 * take_digits(digits, digits.size()));
}

bool is_zone_name(std::string_view word) {
  const bool capitals =
      std::ranges::all_of(word, [](char one) { return one >= 'A' && one <= 'Z'; });
  return word == "Z" || word == "UTC" || (capitals && word.size() <= 5 && word.ends_with('T'));
}

// What may follow a clock time: AM or PM, a zone, an offset from UTC, and the year.
bool read_suffix(std::string_view suffix, Timestamp& time) {
  if (suffix.empty()) return true;
  if (suffix.find("  ") != suffix.npos) return false;
  for (const std::string& word : split(suffix, ' ')) {
    const std::string half = replace_all(lower_case(word), ".", "");
    if (word.empty() || is_zone_name(word)) continue;
    if (half == "am" || half == "pm") {
      time.seconds = std::fmod(time.seconds, kDayS / 2) + (half == "pm" ? kDayS / 2 : 0);
    } else if (const std::optional<double> offset_s = utc_offset_s(word)) {
      time.seconds -= *offset_s;
      if (word.size() == 3 && !suffix.starts_with(word)) time.is_only_a_time = false;
    } else if (word.size() == 4 && count_digits(word) == 4) {
      time.date += " " + word;
    } else if (is_digit(word[0]) || word.find_first_of(",;|\t=@") != word.npos || word[0] == ':') {
      return false;
    } else {
      time.is_only_a_time = false;
    }
  }
  return true;
}

// What may come before a clock time: a number of days, a label, or a date in any language.
bool read_prefix(std::string_view prefix, Timestamp& time) {
  if (prefix.ends_with(',')) prefix.remove_suffix(1);
  if (prefix.empty()) return true;
  if (prefix.ends_with("day") || prefix.ends_with("days")) {
    const std::optional<Quantity> days = parse_quantity(prefix);
    if (!days || !days->unit.starts_with("day")) return false;
    time.seconds += kDayS * days->value;
    time.period_s = 0;
    return true;
  }
  const int numbers = count_digit_groups(prefix);
  if (numbers == 0) return prefix.ends_with('=');
  time.date.insert(0, prefix);
  if (numbers > 3 || prefix.find_first_of(";|\t") != prefix.npos) return false;
  const bool may_be_foreign = numbers > 1 && std::ranges::count_if(prefix, is_digit) >= 4 &&
                              prefix.find("  ") == prefix.npos;
  return may_be_foreign || is_date(prefix);
}

std::optional<Timestamp> clock_time(std::string_view field) {
  const std::size_t colon = field.find(':');
  std::size_t start = colon;
  while (start > 0 && is_digit(field[start - 1])) --start;
  if (start == colon || colon - start > 3) return std::nullopt;
  const std::string_view prefix = trimmed(field.substr(0, start));
  std::string_view rest = field.substr(start);

  Timestamp time{.seconds = take_digits(rest, colon - start), .period_s = kDayS};
  int parts = 1;
  for (; parts < 3 && rest.starts_with(':'); ++parts) {
    rest.remove_prefix(1);
    const std::size_t count = count_digits(rest);
    if (count == 0 || count > 2) return std::nullopt;
    time.seconds = 60 * time.seconds + take_digits(rest, count);
  }
  const std::size_t before_fraction = rest.size();
  time.seconds += take_fraction(rest);
  if (parts == 2 && (!prefix.empty() || std::ranges::any_of(rest, is_letter))) {
    time.seconds *= 60;
  } else if (parts == 2) {
    time.period_s = kHourS;
    time.is_ambiguous = rest.size() == before_fraction;
  }
  if (!read_suffix(rest, time) || !read_prefix(prefix, time)) return std::nullopt;
  return time;
}

// "20240309140000" or "20240309T140000". The seconds may be left out, or have milliseconds.
std::optional<Timestamp> compact_time(std::string_view field) {
  if (field.size() < 12 || (!field.starts_with("19") && !field.starts_with("20")))
    return std::nullopt;
  Timestamp time{.date = std::string(field.substr(0, 8)), .period_s = kDayS};
  if (count_digits(time.date) != 8 || !is_date(time.date)) return std::nullopt;
  field.remove_prefix(std::string_view("T_- ").find(field[8]) != field.npos ? 9 : 8);
  const std::size_t digits = count_digits(field);
  if (digits != 4 && digits != 6 && digits != 9) return std::nullopt;
  const double hours = take_digits(field, 2);
  const double minutes = take_digits(field, 2);
  const double seconds = take_digits(field, digits - 4) / (digits == 9 ? 1000 : 1);
  time.seconds = kHourS * hours + 60 * minutes + seconds + take_fraction(field);
  // With a space before it, a number of four digits is more likely to be the next column.
  time.is_only_a_time = digits > 4;
  const bool valid = hours < 24 && minutes < 60 && seconds < 61 && read_suffix(field, time);
  return valid ? std::optional(time) : std::nullopt;
}

std::optional<Timestamp> by_strptime(const std::string& text, const std::string& format) {
  // What is still impossible afterwards was not in the format.
  std::tm parts{};
  parts.tm_hour = -1;
  parts.tm_year = 101;
  const char* end = strptime(text.c_str(), format.c_str(), &parts);
  if (end == nullptr || *end != '\0') return std::nullopt;
  const double period_s = parts.tm_mday > 0 ? 0 : parts.tm_hour >= 0 ? kDayS : kHourS;
  const long offset_s = parts.tm_gmtoff;
  parts.tm_hour = std::max(parts.tm_hour, 0);
  return Timestamp{.seconds = static_cast<double>(timegm(&parts) - offset_s), .period_s = period_s};
}

// strptime knows no fractions of a second, so whatever may be one is taken out in turn.
std::optional<Timestamp> formatted_time(const std::string& field, std::string format) {
  std::string marks = ".,";
  if (const std::size_t fraction = format.find("%f"); fraction != format.npos && fraction > 0) {
    marks = format[fraction - 1];
    format.erase(fraction - 1, 3);
  }
  if (std::optional<Timestamp> time = by_strptime(field, format)) return time;
  for (std::size_t at = field.size(); at-- > 0;) {
    std::string_view rest = std::string_view(field).substr(at);
    const double fraction = take_fraction(rest, marks);
    if (rest.size() == field.size() - at) continue;
    if (std::optional<Timestamp> time = by_strptime(field.substr(0, at).append(rest), format)) {
      time->seconds += fraction;
      return time;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Timestamp> parse_timestamp(std::string_view field, const std::string& format) {
  if (field.empty() || field.size() > kLongestTimestamp) return std::nullopt;
  if (!format.empty()) return formatted_time(std::string(field), format);
  if (field.ends_with(':')) field.remove_suffix(1);
  // The brackets around a time may be in different fields.
  if (field.starts_with('[')) field.remove_prefix(1);
  if (field.ends_with(']')) field.remove_suffix(1);
  return field.find(':') != field.npos ? clock_time(field) : compact_time(field);
}

}  // namespace bench::logs
