// Rows and columns of text, and the formats that they are printed in.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "model/names.hpp"

namespace bench::io {

enum class Format { table, json, jsonl, csv, markdown };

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

/// `format` is table, csv or markdown.
std::string render(const Grid& grid, Format format);

/// Breaks `text` at spaces to fit the page, with `indent` before every line but the first.
std::string wrap(std::string_view text, std::string_view indent = "  ");

/// Makes `text` read as itself in Markdown, on one line.
std::string escape_markdown(std::string_view text);

/// In characters, not bytes.
std::size_t text_width(std::string_view text);

/// Replaces the control characters, which could break a line or drive a terminal.
std::string printable(std::string text);

}  // namespace bench::io

template <>
inline constexpr std::array bench::kNames<bench::io::Format>{"table", "json", "jsonl", "csv",
                                                             "markdown"};
