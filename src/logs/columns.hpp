// The third step in reading a log: its fields become columns, each with names and a type.
#pragma once

#include <string>
#include <vector>

#include "logs/layout.hpp"

namespace bench::logs {

struct Column {
  /// The fields that it takes. A date and a time are one column, and so are a number and its unit.
  std::size_t first_field = 0;
  std::size_t field_count = 1;

  std::string name{};  ///< From the header, with any unit from the row below it, or else the label.
  std::vector<std::string> other_names{};  ///< From the header's other rows, and the label.

  // What is attached to its numbers, as in "cpu@40.9C".
  std::string label{};
  std::string unit{};

  // What most of its values are. A date that is written as one number is both.
  bool has_numbers = false;
  bool has_timestamps = false;

  std::vector<std::string> sample{};  ///< Its first values, without the missing ones.

  /// Its text in a row, which is empty if the row is too short.
  [[nodiscard]] std::string text_in(const Row& row) const;

  /// What `--time`, `--sensor` and `--where` know it by, besides its names.
  [[nodiscard]] std::size_t number() const { return first_field + 1; }

  /// "column 3 'CPU Package'", for messages.
  [[nodiscard]] std::string title() const;
};

std::vector<Column> find_columns(const Layout& layout);

/// As much of a field as a message has room for.
std::string excerpt(const std::string& field);

}  // namespace bench::logs
