#include "logs/samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "logs/quantity.hpp"
#include "logs/series_keys.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::logs {
namespace {

constexpr std::size_t kMostSeries = 10'000;

// The samples of one device, under one load, in one repeat.
struct LogSeries {
  HeatRun run;
  SeriesClock clock;
  std::optional<double> start_s{};
  std::optional<Phase> phase{};  // An empty field continues the phase above it.
};

std::string text_or_empty(const Column* column, const Row& row) {
  std::string text = column != nullptr ? column->text_in(row) : "";
  // Our CSV puts an apostrophe before text that a spreadsheet would run as a formula.
  if (text.starts_with('\'') && text.find_first_of("=+-@") == 1) text.erase(0, 1);
  return text;
}

// "0" equals "0.0", and "cpu" equals "CPU". A command line's list loses the spaces at its commas.
bool has_value(const std::string& field, const std::string& wanted) {
  if (join(split(lower_case(field), ','), ",") == lower_case(wanted)) return true;
  const std::optional<Quantity> found = parse_quantity(field);
  const std::optional<Quantity> number = parse_quantity(wanted);
  return found && number && number->label.empty() && number->unit.empty() &&
         found->value == number->value;
}

class SampleReader {
 public:
  SampleReader(const Layout& layout, const ColumnChoice& choice, const LogOptions& options)
      : layout_(layout), choice_(choice), options_(options) {}

  void add(const Row& row) {
    if (row.is_comment) return;
    if (!layout_.may_be_data(row) || has_lost_a_field(row)) return skip(row);
    for (const auto& [column, value] : choice_.conditions) {
      if (!has_value(text_or_empty(column, row), value)) return;
    }
    if (is_cut_short(row)) return leave_out(row.line, 1);
    LogSeries& series = series_of(row);
    const std::optional<double> time_s = series.clock.seconds(choice_.time->text_in(row));
    if (!time_s) return skip(row);
    if (skipped_ > 0) leave_out(first_skipped_line_, std::exchange(skipped_, 0));
    // A row without a temperature still counts as the start.
    if (!series.start_s) series.start_s = time_s;
    add_sample(row, *time_s - *series.start_s, series);
  }

  TemperatureLog finish() {
    const bool in_thousandths = 2 * large_values_ > values_;
    const LogColumns columns{
        {choice_.time->number(), choice_.time->name, choice_.time_scale.description},
        {choice_.temperature->number(), choice_.temperature->name,
         (in_thousandths ? "thousandths of " : "") + std::string(choice_.temperature_unit.symbol)}};
    TemperatureLog log;
    for (LogSeries& series : series_) {
      convert_to_celsius(series.run.samples, in_thousandths ? 1000 : 1);
      refuse_interleaving(series.run.samples);
      series.run.log_columns = columns;
      if (!series.run.samples.empty()) log.runs.push_back(std::move(series.run));
    }
    if (series_.empty() && !choice_.conditions.empty())
      throw InputError("no row has the value that --where asks for");
    if (log.runs.empty())
      throw InputError(choice_.temperature->title() + " has no temperature from -40 to 150 °C");
    if (left_out_ > 0) {
      log.warnings.push_back(fmt::format(
          "left out {}{}: cut short, with no time, or with no temperature from -40 to 150 °C",
          format_count(left_out_, "row"),
          first_left_out_line_ > 0 ? fmt::format(", such as line {}", first_left_out_line_) : ""));
    }
    if (!unknown_phase_.empty() && options_.needs_phases) {
      log.warnings.push_back(fmt::format(
          "its phase '{}' is not idle, load or cool, so all rows are fitted", unknown_phase_));
    }
    return log;
  }

 private:
  void leave_out(std::size_t line, std::size_t count) {
    if (first_left_out_line_ == 0) first_left_out_line_ = line;
    left_out_ += count;
  }

  // A row with no time is a loss if it has a temperature or more data follows it. Otherwise it is a
  // closing summary, or the header of a logger that was started again.
  void skip(const Row& row) {
    if (std::ranges::count(layout_.above, row.fields, &Row::fields) > 0) return;
    const std::string time = choice_.time->text_in(row);
    if ((is_missing(time) || std::ranges::any_of(time, is_digit)) && temperature_in(row) &&
        !is_letter(row.fields.front()[0]))
      return leave_out(row.line, 1);
    if (skipped_++ == 0) first_skipped_line_ = row.line;
  }

  // Between spaces, a field that is missing moves the later ones into the wrong columns.
  [[nodiscard]] bool has_lost_a_field(const Row& row) const {
    return layout_.separator == ' ' && choice_.temperature->label.empty() &&
           row.fields.size() < layout_.model.fields.size();
  }

  // A logger that is killed may leave its last line unfinished, even within a number.
  [[nodiscard]] bool is_cut_short(const Row& row) const {
    if (!row.is_unfinished || values_ == 0) return false;
    return row.fields.size() < last_width_ ||
           5 * std::abs(temperature_in(row).value_or(0)) < std::abs(last_value_);
  }

  // In the column's unit. A value with a label is found by that, wherever in the row it is.
  [[nodiscard]] std::optional<double> temperature_in(const Row& row) const {
    const Column& column = *choice_.temperature;
    const auto value_of = [&](const std::string& field) -> std::optional<double> {
      const std::optional<Quantity> found = parse_quantity(field);
      if (!found || found->label != column.label) return std::nullopt;
      if (found->unit.empty() || found->unit == column.unit) return found->value;
      const std::optional<TemperatureUnit> unit = temperature_unit(found->unit);
      const bool agrees = unit && unit->symbol == choice_.temperature_unit.symbol;
      return agrees ? std::optional(found->value) : std::nullopt;
    };
    std::optional<double> value = value_of(column.text_in(row));
    for (std::size_t i = 0; !value && !column.label.empty() && i < row.fields.size(); ++i)
      value = value_of(row.fields[i]);
    return value;
  }

  LogSeries& series_of(const Row& row) {
    std::string device;
    for (const Column* key : choice_.device)
      device += (device.empty() ? "" : " ") + text_or_empty(key, row);
    const std::string load = text_or_empty(choice_.load, row);
    const std::string repeat = text_or_empty(choice_.repeat, row);
    const auto [place, is_new] = places_.try_emplace({device, load, repeat}, series_.size());
    if (is_new) {
      if (series_.size() == kMostSeries)
        throw InputError(fmt::format("it has over {} series; choose with --where", kMostSeries));
      const double number = parse_quantity(repeat).value_or(Quantity{"", 1, ""}).value;
      series_.push_back({{.device = device,
                          .repeat = std::llround(std::clamp(number, 1.0, 1e9)),
                          .sensor = lower_case(choice_.temperature->name),
                          .case_name = load},
                         SeriesClock(choice_.time_scale)});
    }
    return series_[place->second];
  }

  void add_sample(const Row& row, double time_s, LogSeries& series) {
    std::vector<HeatSample>& samples = series.run.samples;
    if (time_s < (samples.empty() ? 0 : samples.back().time_s)) {
      throw InputError(fmt::format(
          "the time '{}' is before the one above it; --where chooses one series of several",
          excerpt(choice_.time->text_in(row))));
    }
    follow_phase(row, series);
    const std::optional<double> value = temperature_in(row);
    if (!value) {
      // A message, or the value of another sensor, is no fault. A mistyped number is.
      const std::string text = choice_.temperature->text_in(row);
      if (count_digit_groups(text) > 0 && !is_letter(text[0]) && text.find_first_of("[#") != 0 &&
          row.fields.size() == layout_.model.fields.size())
        throw InputError("'" + excerpt(text) + "' is not a temperature");
      return leave_out(row.line, 1);
    }
    if (samples.size() == kMostHeatSamples) {
      throw InputError(fmt::format("a series may have at most {}; cut or thin out the log",
                                   format_count(kMostHeatSamples, "sample")));
    }
    samples.push_back({time_s, *value, series.phase});
    ++values_;
    if (std::abs(*value) >= 1000) ++large_values_;
    last_value_ = *value;
    last_width_ = row.fields.size();
  }

  // An unknown phase can be ignored only if it is the only one.
  void follow_phase(const Row& row, LogSeries& series) {
    const std::string text = text_or_empty(choice_.phase, row);
    if (is_missing(text)) return;
    const std::string name = letters_and_digits(text);
    const bool is_known = std::ranges::count(kNames<Phase>, name) > 0;
    series.phase = is_known ? std::optional(from_name<Phase>(name)) : std::nullopt;
    if (first_phase_.empty()) first_phase_ = text;
    if (!is_known && unknown_phase_.empty()) unknown_phase_ = excerpt(text);
    if (!unknown_phase_.empty() && text != first_phase_ && options_.needs_phases) {
      throw InputError(fmt::format(
          "the phase '{}' is not idle, load or cool; rename it, or choose the rows with --window",
          unknown_phase_));
    }
  }

  void convert_to_celsius(std::vector<HeatSample>& samples, double divisor) {
    const TemperatureUnit& unit = choice_.temperature_unit;
    for (HeatSample& sample : samples)
      sample.temperature_c = (sample.temperature_c / divisor - unit.freezing) * unit.degree_c;
    left_out_ += std::erase_if(samples, [](const HeatSample& sample) {
      return !is_plausible_temperature(sample.temperature_c);
    });
  }

  const Layout& layout_;
  const ColumnChoice& choice_;
  const LogOptions& options_;

  std::vector<LogSeries> series_;
  std::map<std::array<std::string, 3>, std::size_t> places_;  // By device, load and repeat.

  std::size_t values_ = 0;
  std::size_t large_values_ = 0;  // Too large for degrees.
  double last_value_ = 0;
  std::size_t last_width_ = 0;

  std::string first_phase_;
  std::string unknown_phase_;

  std::size_t left_out_ = 0;
  std::size_t first_left_out_line_ = 0;
  std::size_t skipped_ = 0;  // The rows without a time since the last that had one.
  std::size_t first_skipped_line_ = 0;
};

}  // namespace

TemperatureLog read_samples(std::string_view text, const Layout& layout, const ColumnChoice& choice,
                            const LogOptions& options) {
  SampleReader samples(layout, choice, options);
  RowReader rows(text, layout.separator);
  for (Row row; rows.read(row);) {
    try {
      if (row.line >= layout.sample.front().line) samples.add(row);
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", row.line, error.what()));
    }
  }
  return samples.finish();
}

}  // namespace bench::logs
