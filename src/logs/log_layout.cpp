#include "logs/log_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <span>

#include "bench/errors.hpp"
#include "text/strings.hpp"
#include "text/suggest.hpp"
#include "text/unicode.hpp"

namespace bench::logs {
namespace {

using Names = std::vector<std::string>;
using Places = std::vector<std::size_t>;

bool is_reading(const std::string& cell) {
  return cell_degrees(cell) || cell_number(cell, {"s"}) || cell_time(cell);
}

bool is_data(const CsvRow& row) {
  return !row.is_comment && std::ranges::count_if(row.cells, is_reading) >= 2;
}

// The one that gives the most rows of data. A comma may be a decimal one, so it comes late.
char best_separator(std::string_view text) {
  char best = ',';
  std::ptrdiff_t most = 0;
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    const auto found = std::ranges::count_if(csv_rows(text, separator), is_data);
    if (found > most + most / 10) best = separator;
    most = std::max(most, found);
  }
  return best;
}

// "timeMs" becomes "time ms".
std::string plain_name(const std::string& cell) {
  std::string name;
  for (const unsigned char letter : cell) {
    if (std::isupper(letter) != 0 && !name.empty() && name.back() >= 'a' && name.back() <= 'z')
      name += ' ';
    name += static_cast<char>(letter);
  }
  return lower_case(name);
}

// "time (ms)" has the words "time" and "ms".
bool has_word(std::string name, const Names& wanted) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter > 'z' || std::isalnum(letter) == 0; }, ' ');
  const Names words = split(name, ' ');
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

Places places_of(const Names& names, bool (*test)(const std::string&)) {
  Places places;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (test(names[i])) places.push_back(i);
  }
  return places;
}

bool is_unit(const std::string& cell) {
  return cell.size() <= std::strlen("[MHz]") && !has_word(lower_case(cell), {"t", "time", "temp"});
}

// The last row above the data that is as wide as it, since titles are narrower. A row of units
// joins the one above it.
Names header_of(std::span<const CsvRow> above, const Places& filled) {
  Names header;
  for (const CsvRow& row : above) {
    if (row.cells.size() <= filled.back() || row.cells[filled[1]].empty() ||
        row.cells[filled.back()].empty())
      continue;
    const bool units = header.size() == row.cells.size() &&
                       std::ranges::any_of(header, is_time_name) &&
                       std::ranges::all_of(row.cells, is_unit);
    if (!units) header.assign(row.cells.size(), "");
    for (std::size_t i = 0; i < header.size(); ++i)
      header[i] += (units ? " " : "") + plain_name(row.cells[i]);
  }
  return header;
}

std::optional<std::size_t> temperature_place(const LogTable& table, const std::string& column) {
  if (!column.empty()) {
    if (const auto place = table.find({plain_name(printable(column))})) return place;
    throw InputError(
        fmt::format("it has no column '{}'; {}", column,
                    table.names.empty() ? "it has no header" : suggest(column, table.names)));
  }
  if (const auto place = table.find({"temperature_c", "temperature.gpu"})) return place;
  const Places places = places_of(table.names, is_temperature_name);
  if (places.size() < 2) return places.empty() ? std::nullopt : std::optional(places.front());
  Names names;
  for (const std::size_t place : places) names.push_back(table.names[place]);
  throw InputError("it has several temperatures, so name one with --sensor: " + join(names, ", "));
}

void choose_columns(LogTable& table, const Places& filled, const std::string& column) {
  const Places times = places_of(table.names, is_time_name);
  const std::optional<std::size_t> temperature = temperature_place(table, column);
  if (filled.size() > 2 && (times.empty() || !temperature)) {
    throw InputError(
        fmt::format("it has {} columns, and no header above line {} names a time and a temperature",
                    filled.size(), table.rows.front().line));
  }
  table.time = times.empty() ? filled[0] : times.front();
  table.temperature = temperature.value_or(filled[table.time == filled[1] ? 0 : 1]);
  if (table.time == table.temperature)
    throw InputError("it has no column of times; nvidia-smi calls that 'timestamp'");
  const std::string name = table.name(table.temperature);
  if (has_word(name,
               {"f", "fahrenheit", "k", "kelvin", "w", "power", "mhz", "clocks", "utilization"}))
    throw InputError(fmt::format("its column '{}' is not a temperature in °C", name));
}

}  // namespace

std::optional<double> cell_degrees(const std::string& cell) {
  return cell_number(cell, {"°C", "\uFFFDC", "C", "°"});  // Latin-1's ° decodes to U+FFFD.
}

std::optional<std::size_t> LogTable::find(const Names& wanted) const {
  const auto found = std::ranges::find_first_of(names, wanted);
  return found != names.end() ? std::optional<std::size_t>(found - names.begin()) : std::nullopt;
}

std::optional<double> LogTable::named_time_unit_s() const {
  const std::string header = name(time);
  if (has_word(header, {"ms", "msec", "millis", "milliseconds"})) return 1e-3;
  if (has_word(header, {"us", "microseconds"}) || header.find("µs") != std::string::npos)
    return 1e-6;
  if (has_word(header, {"ns", "nanoseconds"})) return 1e-9;
  if (has_word(header, {"min", "minutes"})) return 60;
  if (has_word(header, {"h", "hours"})) return 3600;
  return has_word(header, {"s", "sec", "seconds"}) ? std::optional(1.0) : std::nullopt;
}

// A row in the middle shows what data looks like. One like it is data even if a cell is faulty, so
// that the fault is reported.
LogTable find_table(const std::string& text, const std::string& column) {
  constexpr std::size_t kEnoughToTell = 1 << 16;
  std::vector<CsvRow> rows =
      csv_rows(text, best_separator(std::string_view(text).substr(0, kEnoughToTell)));
  auto model = std::find_if(rows.begin() + std::ssize(rows) / 2, rows.end(), is_data);
  if (model == rows.end()) model = std::find_if(rows.begin(), rows.end(), is_data);
  if (model == rows.end()) throw InputError("no row has both a time and a temperature");
  const Places filled =
      places_of(model->cells, [](const std::string& cell) { return !cell.empty(); });
  const std::size_t lead = places_of(model->cells, is_reading).front();
  const auto is_like = [&](const CsvRow& row) {
    return !row.is_comment && row.cells.size() > filled[1] && row.cells.size() > lead &&
           is_reading(row.cells[lead]) && !row.cells[filled[1]].empty();
  };
  const auto first = std::find_if(rows.begin(), rows.end(), is_like);
  const auto end = std::find_if(rows.rbegin(), rows.rend(), is_like).base();

  LogTable table;
  table.names = header_of({rows.begin(), first}, filled);
  table.rows.assign(std::make_move_iterator(first), std::make_move_iterator(end));
  // A logger that is started again writes its header again.
  std::erase_if(table.rows, [&](const CsvRow& row) {
    return row.is_comment || (!is_like(row) && std::ranges::count(rows.begin(), first, row.cells,
                                                                  &CsvRow::cells) > 0);
  });
  choose_columns(table, filled, column);
  return table;
}

}  // namespace bench::logs
