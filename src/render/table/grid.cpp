#include "render/table/grid.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>

#include "text/strings.hpp"
#include "text/unicode.hpp"

namespace bench::render {
namespace {

constexpr std::string_view kGap = "  ";

Row titles(const Grid& grid) {
  Row row;
  for (const Column& column : grid.columns) row.push_back(column.title);
  return row;
}

std::vector<std::size_t> column_widths(const Grid& grid) {
  std::vector<std::size_t> widths;
  for (const Column& column : grid.columns) widths.push_back(display_width(column.title));
  for (const Row& row : grid.rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(row[i]));
  }
  return widths;
}

// A spreadsheet would run it, quoted or not. A negative number is only a number.
bool is_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || std::string_view("=+-@").find(text[first]) == text.npos)
    return false;
  double number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr != text.end();
}

// Spreadsheets in some locales also split at semicolons and tabs.
std::string escape_csv(std::string_view cell) {
  std::string text = (is_formula(cell) ? "'" : "") + std::string(cell);
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string escaped_line(Row row, std::string (*escape)(std::string_view), const char* separator) {
  for (std::string& cell : row) cell = escape(cell);
  return join(row, separator);
}

std::string csv(const Grid& grid) {
  std::string text = escaped_line(titles(grid), escape_csv, ",") + "\n";
  for (const Row& row : grid.rows) text += escaped_line(row, escape_csv, ",") + "\n";
  return text;
}

std::string markdown(const Grid& grid) {
  std::string text = "| " + escaped_line(titles(grid), escape_markdown, " | ") + " |\n|";
  for (const Column& column : grid.columns) text += column.right_aligned ? "---:|" : "---|";
  for (const Row& row : grid.rows)
    text += "\n| " + escaped_line(row, escape_markdown, " | ") + " |";
  return text + "\n";
}

}  // namespace

void Grid::drop_empty_columns() {
  for (auto i = std::ssize(columns); i-- > 0;) {
    const auto is_empty = [i](const Row& row) { return row[i].empty(); };
    if (!std::all_of(rows.begin(), rows.end(), is_empty)) continue;
    columns.erase(columns.begin() + i);
    for (Row& row : rows) row.erase(row.begin() + i);
  }
}

std::size_t Grid::width() const {
  const std::vector<std::size_t> widths = column_widths(*this);
  return std::accumulate(widths.begin(), widths.end(), kGap.size() * widths.size()) - kGap.size();
}

std::vector<std::string> aligned_lines(const Grid& grid) {
  const std::vector<std::size_t> widths = column_widths(grid);
  const auto align = [&](Row row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i].insert(grid.columns[i].right_aligned ? 0 : row[i].size(),
                    widths[i] - display_width(row[i]), ' ');
    }
    const std::string line = printable(join(row, kGap));
    return line.substr(0, line.find_last_not_of(' ') + 1);
  };
  std::vector<std::string> lines{align(titles(grid))};
  for (const Row& row : grid.rows) lines.push_back(align(row));
  return lines;
}

std::string render(const Grid& grid, Format format) {
  if (format == Format::csv) return csv(grid);
  if (format == Format::markdown) return markdown(grid);
  return join(aligned_lines(grid), "\n") + "\n";
}

std::string records_csv(const std::vector<Params::Entries>& records) {
  Grid grid;
  std::map<std::string, std::size_t> places;
  for (const Params::Entries& record : records) {
    Row& row = grid.rows.emplace_back();
    for (const auto& [title, value] : record) {
      const auto [place, is_new] = places.try_emplace(title, places.size());
      if (is_new) grid.columns.push_back({title});
      row.resize(places.size());
      row[place->second] = to_string(value);
    }
  }
  for (Row& row : grid.rows) row.resize(places.size());
  return grid.rows.empty() ? "" : csv(grid);
}

std::string wrap(std::string_view text, std::string_view indent) {
  std::string wrapped;
  std::size_t used = 0;
  for (const std::string& word : split(printable(std::string(text)), ' ')) {
    if (used > 0) {
      const bool fits = used + 1 + display_width(word) <= kPageWidth;
      wrapped += fits ? " " : "\n" + std::string(indent);
      used = fits ? used + 1 : indent.size();
    }
    wrapped += word;
    used += display_width(word);
  }
  return wrapped + "\n";
}

std::string escape_markdown(std::string_view text) {
  constexpr std::string_view kSpecial = "\\`*_[]<>|&~#$";
  std::string escaped;
  for (const char letter : printable(std::string(text))) {
    const bool makes_link =
        (letter == '/' && escaped.ends_with(":/")) || (letter == '.' && escaped.ends_with("www"));
    if (makes_link || kSpecial.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string paragraph(std::string_view text, bool markdown) {
  if (!markdown) return wrap(text);
  // At the start of a line, spaces would make code, and "-", "+" or "1." a list or a rule.
  std::string escaped = escape_markdown(text);
  escaped.erase(0, escaped.find_first_not_of(' '));
  const std::size_t mark = escaped.find_first_not_of("0123456789");
  const std::string_view marks = mark == 0 ? "-+" : ".)";
  if (mark != std::string::npos && marks.find(escaped[mark]) != std::string_view::npos)
    escaped.insert(mark, "\\");
  return escaped + "\n\n";
}

}  // namespace bench::render
