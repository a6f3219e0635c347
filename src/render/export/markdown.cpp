// Tables as GitHub's Markdown, in which users' text reads as itself.
#include "render/table/pages.hpp"
#include "text/strings.hpp"
#include "text/unicode.hpp"

#include <utility>

namespace bench::render {
namespace {

std::string escape_markdown(std::string_view text) {
  constexpr std::string_view kSpecial = "\\`*_[]<>|&~#$";
  std::string escaped;
  for (const char letter : printable(text)) {
    const bool makes_link =
        (letter == '/' && escaped.ends_with(":/")) || (letter == '.' && escaped.ends_with("www"));
    if (makes_link || kSpecial.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

// At the start of a line, spaces would make code, and "-", "+" or "1." a list or a rule.
std::string markdown_paragraph(std::string_view text) {
  std::string escaped = escape_markdown(text);
  escaped.erase(0, escaped.find_first_not_of(' '));
  const std::size_t mark = escaped.find_first_not_of("0123456789");
  const std::string_view marks = mark == 0 ? "-+" : ".)";
  if (mark != std::string::npos && marks.find(escaped[mark]) != std::string_view::npos)
    escaped.insert(mark, "\\");
  return escaped + "\n";
}

std::string markdown_row(Row cells) {
  for (std::string& cell : cells) cell = escape_markdown(cell);
  return "| " + join(cells, " | ") + " |\n";
}

std::string markdown_table(const Grid& grid) {
  Row titles;
  std::string rule = "|";
  std::string prefix = grid.first_figure_prefix;
  for (const Column& column : grid.columns) {
    titles.push_back((column.role == Column::Role::figure ? std::exchange(prefix, "") : "") +
                     column.title);
    rule += column.right_aligned ? "---:|" : "---|";
  }
  std::string text = markdown_row(titles) + rule + "\n";
  for (const Row& row : grid.rows) text += markdown_row(row);
  return text;
}

void write_markdown(const Page& page, const Output& output) {
  std::vector<std::string> parts;
  for (const auto& block : page.blocks) {
    if (const auto* grid = std::get_if<Grid>(&block)) {
      if (!grid->caption.empty()) parts.push_back(markdown_paragraph(grid->caption));
      parts.push_back(markdown_table(*grid));
      continue;
    }
    for (const std::string& text : std::get<Paragraphs>(block).texts)
      parts.push_back(markdown_paragraph(text));
  }
  // The blank line at the end keeps this apart from whatever is appended to the same file.
  output.write(join(parts, "\n") + "\n");
}

}  // namespace

Format markdown_format() { return format_for_people<write_markdown>("markdown"); }

}  // namespace bench::render
