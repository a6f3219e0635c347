#include "logs/time_scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bench/errors.hpp"
#include "logs/calendar.hpp"
#include "logs/names.hpp"
#include "logs/quantity.hpp"
#include "stats/statistics.hpp"
#include "text/strings.hpp"

namespace bench::logs {
namespace {

using Numbers = std::vector<double>;

Numbers numbers_of(const Column& column) {
  Numbers numbers;
  for (const std::string& text : column.sample) {
    if (const auto quantity = parse_quantity(text)) numbers.push_back(quantity->value);
  }
  return numbers;
}

// The median step forwards, or 0 if there is none.
double usual_step(const Numbers& numbers) {
  Numbers steps;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    if (numbers[i] > numbers[i - 1]) steps.push_back(numbers[i] - numbers[i - 1]);
  }
  return steps.empty() ? 0 : summarise(steps).median;
}

// People log every 250 ms or every 1,000 ms, but not every 250 s. A long step is a whole number of
// minutes that divides the hour.
bool is_usual_step(double step_s) {
  const double minutes = std::round(step_s / 60);
  return step_s < 100 || (std::abs(step_s - 60 * minutes) < 3 && std::fmod(60, minutes) == 0);
}

// From 1980 to 2100, Unix times in different units have different sizes.
std::optional<TimeUnit> unix_time_unit(double first, double step) {
  for (const char* symbol : {"s", "ms", "us", "ns"}) {
    const TimeUnit unit = *time_unit(symbol);
    const double step_s = step * unit.seconds;
    const double first_s = first * unit.seconds;
    const bool steps_fit = unit.seconds == 1 ? step_s <= kDayS : is_usual_step(step_s);
    if (first_s > 3e8 && first_s < 4e9 && steps_fit) return unit;
  }
  return std::nullopt;
}

// Such as 140058, 140059, 140100: a count of seconds would not leave out those from 60 to 99.
bool may_be_clock_digits(const Numbers& numbers, double step) {
  const auto is_clock = [](double number) {
    return number < 240000 && std::fmod(number, 100) < 60 && std::fmod(number / 100, 100) < 60;
  };
  return numbers.front() >= 100 && numbers.back() - numbers.front() > 60 && step < 40 &&
         std::ranges::all_of(numbers, is_clock);
}

// Such as "time (ticks)".
bool has_unknown_unit(const std::string& name) {
  const std::size_t bracket = name.find_first_of("([");
  return bracket != name.npos && words_of(name.substr(bracket)).size() == 1;
}

TimeScale scale_of_numbers(const Column& column) {
  if (const auto unit = time_unit_in(column.name + " " + column.unit))
    return {unit->seconds, "", std::string(unit->symbol)};
  const Numbers numbers = numbers_of(column);
  const double step = usual_step(numbers);
  if (const auto unit = unix_time_unit(numbers.front(), step))
    return {unit->seconds, "", fmt::format("Unix time in {}", unit->symbol)};
  if (numbers.front() > 3e4 && numbers.front() < 7e4 && step > 0 && step < 1e-3)
    return {kDayS, "", "a spreadsheet's days"};
  if (may_be_clock_digits(numbers, step)) {
    throw InputError(fmt::format("{} may be a clock time; give --time-format %H%M%S, or a unit",
                                 column.title()));
  }
  if (!is_usual_step(step) || has_unknown_unit(column.name) || !column.unit.empty()) {
    throw InputError(fmt::format(
        "{} has no known unit, and steps of {:g}; give --time-format ns, us, ms, s, min or h",
        column.title(), step));
  }
  return {1, "", "s, which is assumed", true};
}

// "10:26" is minutes and seconds if anything else in the column could only be that.
TimeScale scale_of_timestamps(const Column& column) {
  const auto is_ambiguous = [](const std::string& text) {
    const std::optional<Timestamp> time = parse_timestamp(text, "");
    return !time || (time->is_ambiguous && time->seconds < 24 * 60);
  };
  const std::string name = letters_and_digits(column.name);
  const double unit_s = time_unit_in(column.name).value_or(TimeUnit{"", 0}).seconds;
  if (!std::ranges::all_of(column.sample, is_ambiguous)) {
    const bool lacks_hours =
        parse_timestamp(column.sample.back(), "").value_or(Timestamp()).period_s == kHourS;
    return {{}, "", lacks_hours ? "minutes:seconds" : "clock time"};
  }
  if (name.ends_with("hhmm") || unit_s == kHourS) return {{}, "%H:%M", "hours:minutes"};
  if (name.ends_with("mmss") || unit_s == 60) return {{}, "", "minutes:seconds"};
  throw InputError(fmt::format("the time '{}' may be in hours or in minutes; give --time-format {}",
                               column.sample.front(), "%H:%M or %M:%S"));
}

}  // namespace

TimeScale parse_time_format(const std::string& text) {
  if (text.find('%') != text.npos) return {{}, text, text};
  if (const auto unit = time_unit(text)) return {unit->seconds, "", std::string(unit->symbol)};
  throw InputError(fmt::format(
      "'{}' is neither a unit (ns, us, ms, s, min, h) nor a strptime format such as %H:%M", text));
}

TimeScale find_time_scale(const Column& column) {
  return column.has_timestamps ? scale_of_timestamps(column) : scale_of_numbers(column);
}

bool has_unix_times(const Column& column) {
  if (!column.has_numbers) return false;
  const Numbers numbers = numbers_of(column);
  const double step = usual_step(numbers);
  return step > 0 && unix_time_unit(numbers.front(), step) && std::ranges::is_sorted(numbers);
}

std::optional<double> SeriesClock::seconds(const std::string& text) {
  if (scale_->unit_s) {
    const std::optional<Quantity> quantity = parse_quantity(text);
    if (!quantity) return std::nullopt;
    if (quantity->unit.empty()) return quantity->value * *scale_->unit_s;
    const std::optional<TimeUnit> unit = time_unit(quantity->unit);
    return unit ? std::optional(quantity->value * unit->seconds) : std::nullopt;
  }
  std::optional<Timestamp> time = parse_timestamp(text, scale_->format);
  if (!time) return std::nullopt;
  const bool went_round = last_ && time->seconds < last_->seconds - time->period_s / 2;
  if (last_ && time->date != last_->date) {
    if (!is_next_day(last_->date, time->date).value_or(went_round))
      throw InputError("the log jumps to another day; cut it there, or give --time-format");
    passed_s_ += kDayS;
  } else if (went_round && time->date.empty()) {
    passed_s_ += time->period_s;
  }
  last_ = std::move(time);
  return passed_s_ + last_->seconds;
}

}  // namespace bench::logs
