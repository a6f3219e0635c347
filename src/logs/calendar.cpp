#include "logs/calendar.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <string>
#include <vector>

#include "text/strings.hpp"

namespace bench::logs {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};

// The places of the year, the month and the day among a date's numbers.
using Order = std::array<std::size_t, 3>;
constexpr std::array<Order, 3> kOrders{{{0, 1, 2}, {2, 1, 0}, {2, 0, 1}}};

struct DateParts {
  std::vector<int> numbers;  // A month's name is among them, as its number.
  bool has_month_name = false;
};

// Counted from 1. It is 0 if the word is neither one of the names nor short for one.
int place_among(const auto& names, const std::string& word) {
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return word.size() >= 3 && name.starts_with(word); });
  return found != names.end() ? static_cast<int>(found - names.begin()) + 1 : 0;
}

std::optional<DateParts> parts_of(std::string_view text) {
  DateParts parts;
  while (!text.empty()) {
    const std::size_t digits = count_digits(text);
    const std::size_t letters = std::ranges::find_if_not(text, is_letter) - text.begin();
    const std::string word = lower_case(std::string(text.substr(0, digits + letters)));
    text.remove_prefix(std::max<std::size_t>(word.size(), 1));
    if (digits > 4 && digits != 8) return std::nullopt;
    if (digits == 8) {
      const int all = std::stoi(word);
      parts.numbers.insert(parts.numbers.end(), {all / 10000, all / 100 % 100, all % 100});
    } else if (digits > 0) {
      parts.numbers.push_back(std::stoi(word));
    } else if (const int month = place_among(kMonths, word); month > 0) {
      parts.numbers.push_back(month);
      parts.has_month_name = true;
    } else if (letters > 0 && word != "t" &&
               (place_among(kWeekdays, word) == 0 || !parts.numbers.empty())) {
      return std::nullopt;
    }
  }
  return parts;
}

std::optional<std::chrono::sys_days> day_of(const DateParts& parts, const Order& order) {
  if (parts.numbers.size() != 3) return std::nullopt;
  const int year = parts.numbers[order[0]];
  const int month = parts.numbers[order[1]];
  const int day = parts.numbers[order[2]];
  if (month > 12 || day > 31) return std::nullopt;
  const auto date = std::chrono::year(year < 100 ? 2000 + year : year) / month / day;
  return date.ok() ? std::optional(std::chrono::sys_days(date)) : std::nullopt;
}

}  // namespace

bool is_date(std::string_view text) {
  const std::optional<DateParts> parts = parts_of(text);
  if (!parts) return false;
  if (parts->has_month_name && parts->numbers.size() == 2) return true;
  // Numbers with only spaces between them are more likely to be columns.
  if (!parts->has_month_name && text.find_first_of("-/.") == text.npos && count_digits(text) != 8)
    return false;
  return std::ranges::any_of(kOrders,
                             [&](const Order& order) { return day_of(*parts, order).has_value(); });
}

std::optional<bool> is_next_day(std::string_view earlier, std::string_view later) {
  const std::optional<DateParts> first = parts_of(earlier);
  const std::optional<DateParts> second = parts_of(later);
  if (!first || !second) return std::nullopt;
  std::optional<bool> is_next;
  for (const Order& order : kOrders) {
    const auto from = day_of(*first, order);
    const auto to = day_of(*second, order);
    if (from && to) is_next = is_next.value_or(false) || (*to - *from).count() == 1;
  }
  return is_next;
}

}  // namespace bench::logs
