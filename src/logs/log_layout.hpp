// Where in a log its data is, and what its columns hold.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "logs/csv_reader.hpp"

namespace bench::logs {

struct LogTable {
  std::vector<CsvRow> rows;  ///< From the first row of data to the last, without comments.

  /// In lower case, with any units from the row below. Empty if there is no header.
  std::vector<std::string> names;
  std::size_t time = 0;
  std::size_t temperature = 0;

  /// The first column that has one of these names.
  [[nodiscard]] std::optional<std::size_t> find(const std::vector<std::string>& wanted) const;
  [[nodiscard]] std::string name(std::size_t place) const {
    return place < names.size() ? names[place] : "";
  }

  /// The seconds in the unit that the header gives for time, if it gives one.
  [[nodiscard]] std::optional<double> named_time_unit_s() const;
};

/// `column` names the temperature, if it is not empty. Throws `InputError`.
LogTable find_table(const std::string& text, const std::string& column);

std::optional<double> cell_degrees(const std::string& cell);

}  // namespace bench::logs
