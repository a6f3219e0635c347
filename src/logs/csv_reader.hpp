// Rows of cells, and the numbers and times in them, as people and spreadsheets write those.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench::logs {

struct CsvRow {
  std::size_t line = 0;
  std::vector<std::string> cells;  ///< Unquoted and trimmed.
  bool is_comment = false;         ///< It began with "# ", which is not in its cells.
};

/// The rows that are not blank. A space as `separator` stands for any run of them.
std::vector<CsvRow> csv_rows(std::string_view text, char separator);

/// With a decimal point or comma, any thousands marks, and perhaps one of `units` after it. A mark
/// that could be either is taken as the decimal one.
std::optional<double> cell_number(std::string_view cell,
                                  const std::vector<std::string_view>& units);

struct ClockTime {
  std::string date;  ///< As it was written, if it was.
  double seconds = 0;
  bool is_ambiguous = false;  ///< Like "10:26", it could as well be hours and minutes.
  double period_s = 0;  ///< When it goes round: after a day or, without hours, after one of those.
};

/// "2023/07/14 10:10:26.905", "2023-07-14T10:10:26Z", "1:10:26 PM", or "10:26.9" for minutes and
/// seconds, which is what a spreadsheet may leave of a timestamp.
std::optional<ClockTime> cell_time(std::string_view cell);

}  // namespace bench::logs
