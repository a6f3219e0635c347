#include "logs/csv_reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "text/strings.hpp"

namespace bench::logs {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

void replace_all(std::string& text, std::string_view old, std::string_view with) {
  for (std::size_t at = text.find(old); at != std::string::npos;
       at = text.find(old, at + with.size()))
    text.replace(at, old.size(), with);
}

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) {
    for (const char* space : {"\u00A0", "\u202F"}) replace_all(cell, space, " ");
    cell = trim(cell);
  }
  if (separator == ' ') std::erase(cells, "");
  return cells;
}

// Leaves at most one mark, a decimal point. Any other must be followed by three digits.
bool normalise_marks(std::string& text) {
  const std::size_t last = text.find_last_of(".,");
  const bool has_point = last != std::string::npos && text.find(text[last]) == last;
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (has_point && i == last) {
      plain += '.';
    } else if (std::string_view(".,' ").find(text[i]) == std::string_view::npos) {
      plain += text[i];
    } else if (std::min(text.find_first_not_of("0123456789", i + 1), text.size()) != i + 4 ||
               (has_point && i > last)) {
      return false;
    }
  }
  text = plain;
  return true;
}

}  // namespace

std::vector<CsvRow> csv_rows(std::string_view text, char separator) {
  std::vector<CsvRow> rows;
  const char line_end = text.find('\n') != std::string_view::npos ? '\n' : '\r';
  for (std::size_t start = 0, line = 1; start < text.size(); ++line) {
    const std::size_t end = std::min(text.find(line_end, start), text.size());
    const std::string_view whole = text.substr(start, end - start);
    const bool comment = whole.starts_with("# ");
    CsvRow row{line, cells_of(whole.substr(comment ? 2 : 0), separator), comment};
    if (!std::ranges::all_of(row.cells, &std::string::empty)) rows.push_back(std::move(row));
    start = end + 1;
  }
  return rows;
}

std::optional<double> cell_number(std::string_view cell,
                                  const std::vector<std::string_view>& units) {
  const auto unit = std::ranges::find_if(units, [&](auto name) { return cell.ends_with(name); });
  std::string text = trim(cell.substr(0, cell.size() - (unit != units.end() ? unit->size() : 0)));
  replace_all(text, "\u2212", "-");
  if (text.starts_with('+')) text.erase(0, 1);
  if (text.empty() || !normalise_marks(text)) return std::nullopt;
  double value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole = parsed.ec == std::errc() && parsed.ptr == text.data() + text.size();
  return whole && std::abs(value) < 1e30 ? std::optional(value) : std::nullopt;
}

std::optional<ClockTime> cell_time(std::string_view cell) {
  std::size_t start = cell.find(':');
  if (start == std::string_view::npos) return std::nullopt;
  while (start > 0 && is_digit(cell[start - 1])) --start;
  const std::size_t end = std::min(cell.find_first_not_of("0123456789:.,", start), cell.size());
  const std::vector<std::string> parts = split(cell.substr(start, end - start), ':');
  ClockTime time{std::string(cell.substr(0, start)), 0, false, 86400};
  const bool has_date = std::ranges::count_if(time.date, is_digit) >= 4;
  if (parts.size() > 3 || (start > 0 && !has_date)) return std::nullopt;
  for (const std::string& part : parts) {
    const std::optional<double> value = cell_number(part, {});
    if (!value) return std::nullopt;
    time.seconds = 60 * time.seconds + *value;
  }
  if (parts.size() == 2 && has_date) time.seconds *= 60;
  if (parts.size() == 2 && !has_date) {
    time.period_s = 3600;
    time.is_ambiguous = parts[1].size() <= 2;
  }
  const std::string rest = lower_case(trim(cell.substr(end)));
  if (rest == "am" || rest == "pm")
    time.seconds = std::fmod(time.seconds, 43200) + (rest == "pm" ? 43200 : 0);
  return time;
}

}  // namespace bench::logs
