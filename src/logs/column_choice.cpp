#include "logs/column_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <tuple>

#include "bench/errors.hpp"
#include "logs/column_search.hpp"
#include "logs/series_keys.hpp"

namespace bench::logs {
namespace {

bool is_temperature(const Column& column) {
  if (!column.has_numbers) return false;
  if (names_a_temperature(column.unit) || column.unit == "F") return true;
  if (names_another_quantity(column.unit)) return false;
  return names_a_temperature(column.name) ||
         std::ranges::any_of(column.other_names, names_a_temperature);
}

bool is_time(const Column& column) {
  return column.has_timestamps ||
         (column.has_numbers && (names_a_time(column.name) || time_unit(column.unit)));
}

// Null if no column is named as one. Our own logs and nvidia-smi's have a main temperature.
const Column* named_temperature(const Candidates& all, const std::string& wanted) {
  if (!wanted.empty()) return &find_column(all, "--sensor", wanted, is_temperature);
  const Candidates found = those_that(all, is_temperature);
  if (const Column* main = column_named(found, {"temperaturec", "temperaturegpu"})) return main;
  if (found.size() > 1)
    throw InputError("it has several temperatures, so choose with --sensor: " + titles(found));
  return found.empty() ? nullptr : found.front();
}

// How many more of the column's first steps go forwards than backwards, counting those tenfold.
// So a finer time beats a coarser one, and any time beats a duration, such as that of a frame.
std::ptrdiff_t advance_of(const Column& column, const TimeScale& scale) {
  SeriesClock clock(scale);
  std::ptrdiff_t advance = 0;
  std::optional<double> last_s;
  try {
    for (const std::string& text : column.sample) {
      const std::optional<double> now_s = clock.seconds(text);
      if (now_s && last_s) advance += *now_s > *last_s ? 1 : *now_s < *last_s ? -10 : 0;
      if (now_s) last_s = now_s;
    }
  } catch (const InputError&) {
    // A jump in the date is reported with its line, if this column is chosen.
  }
  return advance;
}

// Such as "Zeit (ms)". A duration may have the same kind of name, but does not keep rising.
bool advances_in_a_unit_of_time(const Column& column) {
  return column.has_numbers && time_unit_in(column.name) && advance_of(column, {1.0, "", ""}) > 0;
}

// The columns that may be the time. One that nothing marks as a time is taken only in a log of two
// columns.
Candidates possible_times(const Candidates& filled, const LogOptions& options) {
  if (options.time_scale && !options.time_scale->unit_s)
    return those_that(filled, &Column::has_timestamps);
  const Candidates fitting = options.time_scale ? those_that(filled, &Column::has_numbers) : filled;
  for (const auto test : {is_time, advances_in_a_unit_of_time, has_unix_times}) {
    if (Candidates found = those_that(fitting, test); !found.empty()) return found;
  }
  const bool is_first = !fitting.empty() && fitting.front() == filled.front();
  return filled.size() == 2 && is_first && filled.front()->has_numbers ? Candidates{filled.front()}
                                                                       : Candidates();
}

// A column that advances in a known unit is best. One whose unit is in doubt is refused only if
// there is no better.
void choose_time(const Candidates& candidates, const LogOptions& options, ColumnChoice& choice) {
  std::optional<std::tuple<bool, int, std::ptrdiff_t>> best;
  std::optional<InputError> best_doubt;
  for (const Column* column : candidates) {
    TimeScale scale{column->has_timestamps ? std::nullopt : std::optional(1.0), "", ""};
    std::optional<InputError> doubt;
    try {
      scale = options.time_scale ? *options.time_scale : find_time_scale(*column);
    } catch (const InputError& error) {
      doubt = error;
    }
    const std::ptrdiff_t advance = advance_of(*column, scale);
    const std::tuple rank{advance > 0, doubt ? 0 : scale.is_assumed ? 1 : 2, advance};
    if (best && rank <= *best) continue;
    best = rank;
    best_doubt = doubt;
    choice.time = column;
    choice.time_scale = scale;
  }
  if (best_doubt) throw InputError(*best_doubt);
}

[[noreturn]] void refuse_times(const Candidates& filled, const LogOptions& options) {
  const Candidates named =
      those_that(filled, [](const Column& column) { return names_a_time(column.name); });
  const Column& likeliest = named.empty() ? *filled.front() : *named.front();
  if (options.time_scale && (!named.empty() || !options.time_scale->unit_s)) {
    throw InputError(fmt::format("--time-format {} does not fit {}, which has '{}'",
                                 options.time_scale->description, likeliest.title(),
                                 excerpt(likeliest.sample.front())));
  }
  if (!named.empty()) {
    throw InputError(fmt::format("cannot read the time '{}' in {}; give its --time-format",
                                 excerpt(likeliest.sample.front()), likeliest.title()));
  }
  throw InputError(fmt::format(
      "it has no column of times that is named as one among its {} columns; choose with --time",
      filled.size()));
}

Candidates time_candidates(const Candidates& all, const Candidates& filled,
                           const Column* temperature, const LogOptions& options) {
  Candidates found;
  if (options.time.empty()) {
    found = possible_times(filled, options);
    std::erase(found, temperature);
    if (found.empty()) refuse_times(filled, options);
    return found;
  }
  const Column& column = find_column(all, "--time", options.time, is_time);
  const bool is_readable = !options.time_scale ? column.has_numbers || column.has_timestamps
                           : options.time_scale->unit_s ? column.has_numbers
                                                        : column.has_timestamps;
  if (is_readable) return {&column};
  throw InputError(fmt::format("cannot read the time '{}' in {}; give a --time-format that fits it",
                               column.sample.empty() ? "" : excerpt(column.sample.front()),
                               column.title()));
}

// Beside the time, a log may have only one column, or only one of numbers and no header.
const Column& unnamed_temperature(Candidates others, const Column* time) {
  std::erase(others, time);
  if (others.size() == 1) return *others.front();
  const Candidates numbers = those_that(others, &Column::has_numbers);
  if (numbers.size() == 1 && numbers.front()->name.empty()) return *numbers.front();
  throw InputError("no column is named as a temperature, so choose with --sensor: " +
                   titles(numbers.empty() ? others : numbers));
}

// A time such as 1,500 is in doubt where the temperatures use the other mark for their decimals.
void refuse_thousands_marks(const Column& time, const Column& temperature) {
  for (const std::string& text : time.sample) {
    const std::size_t mark = text.find_first_of(".,");
    if (mark == text.npos) continue;
    if (mark > 3 || text.size() != mark + 4 || text[0] == '0') return;
    const auto has_other_mark = [&](const std::string& degrees) {
      return degrees.find(text[mark] == ',' ? '.' : ',') != degrees.npos;
    };
    if (std::ranges::none_of(temperature.sample, has_other_mark)) return;
    throw InputError("the time '" + text + "' may have a thousands mark; save the log without it");
  }
}

TemperatureUnit unit_of(const Column& column) {
  const std::string words = column.name + " " + column.unit;
  if (!is_temperature(column) && (names_another_quantity(words) || column.has_timestamps))
    throw InputError(column.title() + " is not a temperature; choose another with --sensor");
  return temperature_unit_in(words).value_or(kCelsius);
}

}  // namespace

ColumnChoice choose_columns(const std::vector<Column>& columns, const LogOptions& options) {
  Candidates all;
  for (const Column& column : columns) all.push_back(&column);
  const Candidates filled =
      those_that(all, [](const Column& column) { return !column.sample.empty(); });
  if (filled.size() < 2) throw InputError("no row has both a time and a temperature");

  ColumnChoice choice{.temperature = named_temperature(all, options.sensor)};
  choose_time(time_candidates(all, filled, choice.temperature, options), options, choice);
  if (choice.temperature == nullptr) choice.temperature = &unnamed_temperature(filled, choice.time);
  if (choice.time == choice.temperature)
    throw InputError(choice.time->title() + " cannot be both the time and the temperature");
  choice.temperature_unit = unit_of(*choice.temperature);
  if (choice.time_scale.unit_s) refuse_thousands_marks(*choice.time, *choice.temperature);
  for (const auto& [name, value] : options.where)
    choice.conditions.emplace_back(&find_column(all, "--where", name), value);

  std::erase_if(all,
                [&](const Column* one) { return one == choice.time || one == choice.temperature; });
  choice.repeat = column_named(all, {"repeat"});
  choice.load = choice.repeat != nullptr ? column_named(all, {"case"}) : nullptr;
  choice.phase = column_named(those_that(all, std::not_fn(&Column::has_numbers)), {"phase"});
  std::erase_if(all, [&](const Column* one) {
    return one == choice.repeat || one == choice.load || one == choice.phase;
  });
  choice.device = series_keys(all);
  return choice;
}

}  // namespace bench::logs
