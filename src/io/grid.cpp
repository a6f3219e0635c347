#include "io/grid.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace bench::io {
namespace {

constexpr std::string_view kGap = "  ";

Row titles(const Grid& grid) {
  Row row;
  for (const Column& column : grid.columns) row.push_back(column.title);
  return row;
}

std::vector<std::size_t> column_widths(const Grid& grid) {
  std::vector<std::size_t> widths;
  for (const Column& column : grid.columns) widths.push_back(text_width(column.title));
  for (const Row& row : grid.rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], text_width(row[i]));
  }
  return widths;
}

std::string escape_csv(std::string_view text) {
  if (text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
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
                    widths[i] - text_width(row[i]), ' ');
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
      const bool fits = used + 1 + text_width(word) <= kPageWidth;
      wrapped += fits ? " " : "\n" + std::string(indent);
      used = fits ? used + 1 : indent.size();
    }
    wrapped += word;
    used += text_width(word);
  }
  return wrapped + "\n";
}

std::string escape_markdown(std::string_view text) {
  constexpr std::string_view kSpecial = "\\`*_[]<>|&~#";
  std::string escaped;
  for (const char letter : printable(std::string(text))) {
    if (kSpecial.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string paragraph(std::string_view text, bool markdown) {
  return markdown ? escape_markdown(text) + "\n\n" : wrap(text);
}

std::size_t text_width(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string printable(std::string text) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  std::replace_if(text.begin(), text.end(), is_control, '?');
  return text;
}

}  // namespace bench::io
