// Tables and paragraphs as data. Plain text, Markdown and HTML are all made from these.
#pragma once

#include <string>
#include <variant>
#include <vector>

namespace bench::render {

enum class Tone { plain, good, doubtful, bad };

struct Column {
  /// What becomes of the column when its table is too wide for the terminal.
  enum class Role {
    figure,     ///< It may move to a further table below.
    label,      ///< It says which row this is, and so is repeated in each such table.
    verdict,    ///< It is repeated likewise, and stays beside the figures whatever else moves.
    parameter,  ///< It moves into a heading over its rows, as "title=value".
    name,       ///< Each value that is too long gets a line of its own.
    prose,      ///< Its text is wrapped.
    optional,   ///< It is left out.
  };

  std::string title;
  bool right_aligned = false;
  Role role = Role::figure;
  std::vector<Tone> tones{};  ///< If there are any, one for each row. They choose the colour.
};

inline Column label_column(std::string title, bool right_aligned = false) {
  return {std::move(title), right_aligned, Column::Role::label};
}

inline Column prose_column(std::string title) {
  return {std::move(title), false, Column::Role::prose};
}

/// What a cell holds when its column does not apply to the row.
inline constexpr const char* kNoValue = "-";

using Row = std::vector<std::string>;

struct Grid {
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::string caption{};

  /// Goes before the title of the first figure column, as "size=" does in "size=16  32  64".
  std::string first_figure_prefix{};

  /// Removes the columns in which no row has anything.
  void drop_empty_columns();
};

struct Paragraphs {
  std::vector<std::string> texts;

  /// Standard error has them too, so only output that is read somewhere else needs them.
  bool also_on_standard_error = false;
};

/// What a command shows to people, from top to bottom.
struct Page {
  std::vector<std::variant<Paragraphs, Grid>> blocks;

  // These ignore a block that is empty.
  void add_text(std::vector<std::string> texts, bool also_on_standard_error = false);
  void add_table(Grid grid);
};

}  // namespace bench::render
