#include "logs/temperature_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "files/text_file.hpp"
#include "logs/log_layout.hpp"
#include "store/result_reader.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::logs {
namespace {

constexpr double kDayS = 86400;

std::string cell_at(const CsvRow& row, std::optional<std::size_t> place) {
  return place && *place < row.cells.size() ? row.cells[*place] : "";
}

bool is_gap(const std::string& cell) {
  constexpr std::array<std::string_view, 8> kGaps{"",     "-",   "na",   "n/a",
                                                  "#n/a", "nan", "null", "none"};
  return cell.starts_with('[') || std::ranges::count(kGaps, lower_case(cell)) > 0;
}

[[noreturn]] void refuse_row(const CsvRow& row, const std::string& cause) {
  throw InputError(fmt::format("line {}: {}", row.line, cause));
}

// A logger that is killed may leave its last line cut short, even within a number.
bool ends_in_a_stub(const LogTable& table, const std::string& text) {
  if (table.rows.size() < 2 || text.ends_with('\n') || text.ends_with('\r')) return false;
  const CsvRow& last = table.rows.back();
  const CsvRow& before = table.rows[table.rows.size() - 2];
  const double was = cell_degrees(cell_at(before, table.temperature)).value_or(0);
  return last.cells.size() < before.cells.size() ||
         5 * std::abs(cell_degrees(cell_at(last, table.temperature)).value_or(0)) < std::abs(was);
}

// A time such as 1,500 is in doubt where the temperatures use the other mark for their decimals.
void refuse_thousands_marks(const LogTable& table) {
  for (const CsvRow& row : table.rows) {
    const std::string time = cell_at(row, table.time);
    const std::size_t mark = time.find_first_of(".,");
    if (mark == std::string::npos) continue;
    if (mark > 3 || time.size() != mark + 4 || time[0] == '0') return;
    if (cell_at(row, table.temperature).find(time[mark] == ',' ? '.' : ',') != std::string::npos)
      refuse_row(row,
                 "the time '" + time + "' may have a thousands mark; save the log without those");
  }
}

// Where the header names no unit, the size of the numbers may: Unix times and a spreadsheet's days
// are like no count of seconds.
double time_unit_s(const LogTable& table) {
  if (const std::optional<double> named = table.named_time_unit_s()) return *named;
  const double first = cell_number(cell_at(table.rows.front(), table.time), {}).value_or(0);
  const double last = cell_number(cell_at(table.rows.back(), table.time), {}).value_or(0);
  const double step = (last - first) / static_cast<double>(table.rows.size());
  if (first > 3e4 && first < 7e4 && step > 0 && step < 1e-3) return kDayS;
  return first > 1e17 ? 1e-9 : first > 1e14 ? 1e-6 : first > 1e11 ? 1e-3 : 1;
}

// The samples of one device, under one load, in one repeat.
class LogSeries {
 public:
  LogSeries(HeatRun run, double unit_s) : run_(std::move(run)), unit_s_(unit_s) {}

  // A row without a temperature still counts as the start.
  void add(const CsvRow& row, const std::string& time, const std::string& temperature,
           const std::string& phase) {
    const double time_s = seconds(row, time);
    if (!start_s_) start_s_ = time_s;
    std::vector<HeatSample>& samples = run_.samples;
    if (!samples.empty() && time_s - *start_s_ < samples.back().time_s)
      refuse_row(row, "the time '" + time + "' is before the one above it");
    const std::optional<double> degrees = is_gap(temperature) ? NAN : cell_degrees(temperature);
    if (!degrees) refuse_row(row, "'" + temperature + "' is not a temperature");
    samples.push_back({time_s - *start_s_, *degrees});
    if (std::ranges::count(kNames<Phase>, phase) > 0)
      samples.back().phase = from_name<Phase>(phase);
  }

  [[nodiscard]] bool is_ambiguous() const { return last_ && last_->is_ambiguous; }

  HeatRun finish() {
    std::vector<HeatSample>& samples = run_.samples;
    std::erase_if(samples,
                  [](const HeatSample& sample) { return std::isnan(sample.temperature_c); });
    const auto is_large = [](const HeatSample& sample) {
      return std::abs(sample.temperature_c) >= 1000;
    };
    if (2 * std::ranges::count_if(samples, is_large) > std::ssize(samples)) {
      for (HeatSample& sample : samples) sample.temperature_c /= 1000;
    }
    std::erase_if(samples, [](const HeatSample& sample) {
      return !is_plausible_temperature(sample.temperature_c);
    });
    return std::move(run_);
  }

 private:
  // Only differences of time matter, so a date is not read, in whichever order it is: a new one is
  // the next day.
  double seconds(const CsvRow& row, const std::string& cell) {
    if (const std::optional<double> number = cell_number(cell, {"s"})) return *number * unit_s_;
    const std::optional<ClockTime> time = cell_time(cell);
    if (!time) refuse_row(row, "'" + cell + "' is not a time");
    const bool went_round = last_ && time->seconds < last_->seconds - time->period_s / 2;
    const bool new_date = last_ && time->date != last_->date;
    if (new_date && !went_round) refuse_row(row, "the log jumps to another day; cut it there");
    if (went_round && (new_date || time->date.empty())) passed_s_ += time->period_s;
    last_ = time;
    return passed_s_ + time->seconds;
  }

  HeatRun run_;
  double unit_s_;
  std::optional<double> start_s_;
  std::optional<ClockTime> last_;
  double passed_s_ = 0;
};

// One sensor's neighbouring samples are more alike than those further apart.
void refuse_interleaving(const std::vector<HeatSample>& samples) {
  constexpr std::size_t kMostDevices = 16;
  const auto mean_step_c = [&](std::size_t apart) {
    double total = 0;
    for (std::size_t i = apart; i < samples.size(); ++i)
      total += std::abs(samples[i].temperature_c - samples[i - apart].temperature_c);
    return total / static_cast<double>(samples.size() - apart);
  };
  for (std::size_t devices = 2; devices <= std::min(kMostDevices, samples.size() / 8); ++devices) {
    if (mean_step_c(1) < 3 * mean_step_c(devices) + 0.5) continue;
    throw InputError(
        fmt::format("its rows seem to take turns among {} GPUs; log them with the column 'index', "
                    "or one with -i",
                    devices));
  }
}

}  // namespace

TemperatureLog parse_temperature_log(const std::string& text, const std::string& column) {
  LogTable table = find_table(text, column);
  std::size_t left_out = table.rows.size();
  if (ends_in_a_stub(table, text)) table.rows.pop_back();
  refuse_thousands_marks(table);
  const double unit_s = time_unit_s(table);
  const std::string sensor = table.name(table.temperature);
  const bool nvidia = sensor.starts_with("temperature.");
  const auto device = nvidia ? table.find({"index", "uuid", "pci.bus_id"}) : table.find({"device"});
  const auto repeat = table.find({"repeat"});
  const auto load = repeat ? table.find({"case"}) : std::nullopt;
  const auto phase = table.find({"phase"});

  std::map<std::vector<std::string>, std::size_t> places;
  std::vector<LogSeries> all;
  for (const CsvRow& row : table.rows) {
    if (is_gap(cell_at(row, table.time))) continue;
    const auto [place, is_new] = places.try_emplace(
        {cell_at(row, device), cell_at(row, load), cell_at(row, repeat)}, all.size());
    if (is_new) {
      const double number = std::clamp(cell_number(cell_at(row, repeat), {}).value_or(1), 1.0, 1e9);
      HeatRun run{cell_at(row, device), std::llround(number), sensor};
      run.case_name = cell_at(row, load);
      all.emplace_back(std::move(run), unit_s);
    }
    all[place->second].add(row, cell_at(row, table.time), cell_at(row, table.temperature),
                           cell_at(row, phase));
  }

  TemperatureLog trace;
  for (LogSeries& series : all) {
    HeatRun run = series.finish();
    if (nvidia) refuse_interleaving(run.samples);
    left_out -= run.samples.size();
    if (!run.samples.empty()) trace.runs.push_back(std::move(run));
  }
  if (trace.runs.empty()) throw InputError("no row has a temperature from -40 to 150 °C");
  if (all.front().is_ambiguous())
    trace.warnings.emplace_back("its times were read as minutes:seconds");
  if (left_out > 0)
    trace.warnings.push_back(
        "left out " + format_count(left_out, "row") +
        ": cut short, with no time, or with no temperature from -40 to 150 °C");
  return trace;
}

TemperatureLog read_temperature_log(const std::string& path, const std::string& column) {
  const std::string text = read_text_file(path);
  if (text[text.find_first_not_of(" \t\r\n")] != '{')
    return while_reading(path, [&] { return parse_temperature_log(text, column); });
  ResultFile file = store::parse_result_file(text, path);
  if (!file.heat)
    throw InputError("cannot read " + path +
                     ": it holds no temperatures; those come from bench thermal");
  TemperatureLog log;
  for (HeatRun& saved : *file.heat) {
    log.runs.push_back({saved.device, saved.repeat, saved.sensor, std::move(saved.samples)});
    log.runs.back().case_name = saved.case_name;
  }
  return log;
}

}  // namespace bench::logs
