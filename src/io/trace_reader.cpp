#include "io/trace_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/csv_reader.hpp"
#include "io/heat_json.hpp"
#include "io/text_file.hpp"

namespace bench::io {
namespace {

using Names = std::vector<std::string>;
using Places = std::vector<std::size_t>;

std::optional<double> degrees_in(const std::string& cell) {
  return cell_number(cell, {"°C",
                            "\xB0"
                            "C",
                            "C", "°"});
}

bool is_reading(const std::string& cell) {
  return degrees_in(cell) || cell_number(cell, {"s"}) || cell_time(cell);
}

bool is_data(const CsvRow& row) { return std::ranges::count_if(row.cells, is_reading) >= 2; }

bool is_gap(const std::string& cell) {
  const Names gaps{"", "-", "na", "n/a", "#n/a", "nan", "null", "none"};
  return cell.starts_with('[') || std::ranges::count(gaps, lower_case(cell)) > 0;
}

// The separator that gives the most rows of data. A comma may be a decimal one, so it comes late.
std::vector<CsvRow> best_rows(const std::string& text) {
  constexpr std::size_t kEnoughToTell = 1 << 16;
  char best = ',';
  std::ptrdiff_t most = 0;
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    const auto found =
        std::ranges::count_if(csv_rows(text.substr(0, kEnoughToTell), separator), is_data);
    if (found > most + most / 10) best = separator;
    most = std::max(most, found);
  }
  if (most == 0) throw InputError("no row has both a time and a temperature");
  return csv_rows(text, best);
}

// "Time (ms)" has the words "time" and "ms".
bool has_word(const std::string& name, const Names& wanted) {
  std::string spaced = name;
  std::ranges::replace_if(
      spaced, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  const Names words = split(spaced, ' ');
  return std::ranges::find_first_of(words, wanted) != words.end();
}

bool is_time_name(const std::string& name) {
  return name == "t" ||
         has_word(name, {"time", "timestamp", "datetime", "elapsed", "seconds", "s", "ms"});
}

bool is_temperature_name(const std::string& name) {
  return !is_time_name(name) && (name.find("temp") != std::string::npos ||
                                 has_word(name, {"c", "celsius", "degrees", "millidegrees"}));
}

struct Layout {
  Names names;  // In lower case. Empty if there is no header.
  std::size_t time = 0;
  std::size_t temperature = 0;

  [[nodiscard]] Places where(const std::function<bool(const std::string&)>& test) const {
    Places places;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (test(names[i])) places.push_back(i);
    }
    return places;
  }

  [[nodiscard]] Places named(const Names& wanted) const {
    return where([&](const std::string& name) { return std::ranges::count(wanted, name) > 0; });
  }

  [[nodiscard]] std::string name(std::size_t place) const {
    return place < names.size() ? names[place] : "";
  }
};

Places temperature_places(const Layout& layout, const std::string& column) {
  Places places = layout.named(column.empty() ? Names{"temperature_c", "temperature.gpu"}
                                              : Names{lower_case(column)});
  if (places.empty() && !column.empty()) {
    throw InputError(
        fmt::format("it has no column '{}'; {}", column,
                    layout.names.empty() ? "it has no header" : suggest(column, layout.names)));
  }
  if (places.empty()) places = layout.where(is_temperature_name);
  if (places.size() < 2) return places;
  Names names;
  for (const std::size_t place : places) names.push_back(layout.names[place]);
  throw InputError("it has several temperatures, so name one with --sensor: " + join(names, ", "));
}

// The header is the last row above the data that is as wide as it. Titles are narrower.
Layout layout_of(std::span<const CsvRow> above, const CsvRow& first, const std::string& column) {
  Places filled;
  for (std::size_t i = 0; i < first.cells.size(); ++i) {
    if (!first.cells[i].empty()) filled.push_back(i);
  }
  Layout layout;
  for (const CsvRow& row : above) {
    Layout named;
    for (const std::string& cell : row.cells) named.names.push_back(lower_case(cell));
    const bool fits = !named.name(filled[1]).empty() && !named.name(filled.back()).empty();
    if (fits && (layout.where(is_time_name).empty() || named.named({"s", "[s]", "(s)"}).empty()))
      layout = named;
  }
  const Places times = layout.where(is_time_name);
  const Places temperatures = temperature_places(layout, column);
  if (filled.size() > 2 && (times.empty() || temperatures.empty())) {
    throw InputError(fmt::format(
        "it has {} columns, and no header that names a time and a temperature", filled.size()));
  }
  layout.time = times.empty() ? filled[0] : times.front();
  layout.temperature =
      !temperatures.empty() ? temperatures.front() : filled[layout.time == filled[1] ? 0 : 1];
  if (layout.time == layout.temperature)
    throw InputError("it has no column of times; nvidia-smi calls that 'timestamp'");
  const std::string name = layout.name(layout.temperature);
  if (has_word(name,
               {"f", "fahrenheit", "k", "kelvin", "w", "power", "mhz", "clocks", "utilization"}))
    throw InputError(fmt::format("its column '{}' is not a temperature in °C", name));
  return layout;
}

double seconds_in_unit(const std::string& name) {
  if (has_word(name, {"ms", "msec", "millis", "milliseconds"})) return 1e-3;
  if (has_word(name, {"us", "microseconds"}) || name.find("µs") != std::string::npos) return 1e-6;
  if (has_word(name, {"ns", "nanoseconds"})) return 1e-9;
  return has_word(name, {"min", "minutes"}) ? 60 : 1;
}

// Only differences of time matter, so a date is not read, in whichever order it is: a new one is
// the next day.
class Timeline {
 public:
  std::optional<double> seconds(const std::string& cell, double unit_s) {
    if (const std::optional<double> number = cell_number(cell, {"s"})) return *number * unit_s;
    const std::optional<ClockTime> time = cell_time(cell);
    if (!time) return std::nullopt;
    if (last_ && (time->date != last_->date ||
                  (time->date.empty() && time->seconds < last_->seconds - time->period_s / 2)))
      passed_s_ += time->period_s;
    last_ = time;
    return passed_s_ + time->seconds;
  }

 private:
  std::optional<ClockTime> last_;
  double passed_s_ = 0;
};

class TraceBuilder {
 public:
  explicit TraceBuilder(Layout layout)
      : layout_(std::move(layout)),
        unit_s_(seconds_in_unit(layout_.name(layout_.time))),
        devices_(layout_.named(layout_.name(layout_.temperature).starts_with("temperature.")
                                   ? Names{"index", "uuid", "pci.bus_id"}
                                   : Names{"device"})),
        repeats_(layout_.named({"repeat"})),
        phases_(layout_.named({"phase"})) {}

  void add(const CsvRow& row) {
    const auto cell = [&](const Places& places) {
      return !places.empty() && places.front() < row.cells.size() ? row.cells[places.front()] : "";
    };
    const std::string time = cell({layout_.time});
    const std::string temperature = cell({layout_.temperature});
    if (!time.empty() && lower_case(time) == layout_.name(layout_.time))
      return;  // The header again.
    if (is_gap(temperature) || is_gap(time)) return static_cast<void>(++left_out_);

    Series& series = series_for(cell(devices_), cell(repeats_));
    const std::optional<double> time_s = series.timeline.seconds(time, unit_s_);
    const std::optional<double> degrees = degrees_in(temperature);
    if (!time_s || !degrees) {
      throw InputError(fmt::format("line {}: '{}' is not a {}", row.line,
                                   time_s ? temperature : time, time_s ? "temperature" : "time"));
    }
    std::vector<HeatSample>& samples = series.run.samples;
    if (!samples.empty() && *time_s < samples.back().time_s)
      throw InputError(
          fmt::format("line {}: the time '{}' is before the one above it", row.line, time));
    samples.push_back({*time_s, *degrees});
    if (std::ranges::count(kNames<Phase>, cell(phases_)) > 0)
      samples.back().phase = from_name<Phase>(cell(phases_));
  }

  Trace finish() {
    Trace trace;
    for (Series& series : series_) {
      std::vector<HeatSample>& samples = series.run.samples;
      const auto is_large = [](const HeatSample& sample) {
        return std::abs(sample.temperature_c) >= 1000;
      };
      const bool millidegrees = 2 * std::ranges::count_if(samples, is_large) > std::ssize(samples);
      const double start_s = samples.front().time_s;
      for (HeatSample& sample : samples) {
        sample.time_s -= start_s;
        if (millidegrees) sample.temperature_c /= 1000;
      }
      left_out_ += std::erase_if(samples, [](const HeatSample& sample) {
        return !is_plausible_temperature(sample.temperature_c);
      });
      if (!samples.empty()) trace.runs.push_back(std::move(series.run));
    }
    if (trace.runs.empty()) throw InputError("no row has a temperature from -40 to 150 °C");
    if (left_out_ > 0)
      trace.warnings.push_back("left out " + format_count(left_out_, "row") +
                               " with no time, or no temperature from -40 to 150 °C");
    return trace;
  }

 private:
  struct Series {
    HeatRun run;
    Timeline timeline{};
  };

  Series& series_for(const std::string& device, const std::string& repeat) {
    const auto [place, is_new] = places_.try_emplace({device, repeat}, series_.size());
    if (is_new) {
      const double number = std::clamp(cell_number(repeat, {}).value_or(1), 1.0, 1e9);
      series_.push_back({{device, std::llround(number), layout_.name(layout_.temperature)}});
    }
    return series_[place->second];
  }

  Layout layout_;
  double unit_s_;
  Places devices_;
  Places repeats_;
  Places phases_;
  std::map<std::pair<std::string, std::string>, std::size_t> places_;
  std::vector<Series> series_;
  std::size_t left_out_ = 0;
};

}  // namespace

Trace parse_trace(const std::string& text, const std::string& column) {
  const std::vector<CsvRow> rows = best_rows(text);
  const auto first = std::find_if(rows.begin(), rows.end(), is_data);
  auto end = std::find_if(rows.rbegin(), rows.rend(), is_data).base();
  if (first == rows.end()) throw InputError("no row has both a time and a temperature");
  // A logger that is stopped may leave its last line cut short, even within a number.
  const Layout layout = layout_of({rows.begin(), first}, *first, column);
  if (const CsvRow& last = *(end - 1);
      end - first > 1 && !text.ends_with('\n') && last.cells.size() < (end - 2)->cells.size())
    --end;
  TraceBuilder builder(layout);
  for (auto row = first; row != end; ++row) builder.add(*row);
  return builder.finish();
}

Trace read_trace(const std::string& path, const std::string& column) {
  const std::string text = read_text_file(path);
  try {
    if (text[text.find_first_not_of(" \t\r\n")] == '{') return {heat_runs_from(text), {}};
    return parse_trace(text, column);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", path, error.what()));
  }
}

}  // namespace bench::io
