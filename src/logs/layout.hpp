// The second step in reading a log: its first rows show how it is split, where its data starts, and
// which rows are its header.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "logs/rows.hpp"

namespace bench::logs {

struct Layout {
  char separator = ',';
  std::string time_format;  ///< For `parse_timestamp`.

  /// A row of the commonest shape. A *reading* is a field that is a number or a time.
  Row model;
  std::size_t first_reading = 0;  ///< Its place in the model.

  std::vector<Row> above;   ///< Titles and header rows.
  std::vector<Row> sample;  ///< The first rows below those, by which the columns are judged.

  [[nodiscard]] bool is_reading(const std::string& field) const;

  /// False for a comment, a message, a closing summary or a second header.
  [[nodiscard]] bool may_be_data(const Row& row) const;
};

/// Throws `InputError` if no row has two readings.
Layout find_layout(std::string_view text, const std::string& time_format);

}  // namespace bench::logs
