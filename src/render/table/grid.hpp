// Rows and columns of text, and the formats that they are printed in.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/parameters.hpp"
#include "text/names.hpp"

namespace bench::render {

enum class Format { table, json, jsonl, csv, markdown, gbench, github_action };

inline constexpr std::size_t kPageWidth = 100;

struct Column {
  std::string title;
  bool right_aligned = false;
};

using Row = std::vector<std::string>;

struct Grid {
  std::vector<Column> columns;
  std::vector<Row> rows;

  /// Removes the columns in which no row has anything.
  void drop_empty_columns();

  /// The width of `aligned_lines`.
  [[nodiscard]] std::size_t width() const;
};

/// The titles and then each row, padded into columns.
std::vector<std::string> aligned_lines(const Grid& grid);

/// `format` is table, csv or markdown. In CSV, text that a spreadsheet would take for a formula
/// gets an apostrophe before it.
std::string render(const Grid& grid, Format format);

/// A row for each record, and a column for each name that any of them has.
std::string records_csv(const std::vector<Params::Entries>& records);

template <class T>
Value or_empty(const std::optional<T>& value) {
  return value ? Value(*value) : Value();
}

/// Breaks `text` at spaces to fit the page, with `indent` before every line but the first.
std::string wrap(std::string_view text, std::string_view indent = "  ");

/// Makes `text` read as itself in Markdown, on one line.
std::string escape_markdown(std::string_view text);

/// `text` as a paragraph: wrapped, or escaped and followed by a blank line.
std::string paragraph(std::string_view text, bool markdown);

}  // namespace bench::render

template <>
inline constexpr std::array bench::kNames<bench::render::Format>{
    "table", "json", "jsonl", "csv", "markdown", "gbench", "github-action"};
