// The first step in reading a log: its text becomes rows of fields.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench::logs {

struct Row {
  std::size_t line = 0;             ///< Where it starts, counted from 1.
  std::vector<std::string> fields;  ///< Unquoted and trimmed.
  bool is_comment = false;          ///< It began with "# ", which is not in its fields.
  bool is_unfinished = false;       ///< The text ended before the line did.
};

/// Reads rows one at a time. Fields may be quoted as in RFC 4180, with doubled quotes and line
/// breaks inside. A quote that does not enclose a whole field is an ordinary character.
class RowReader {
 public:
  /// A space as `separator` stands for any run of spaces. The text must outlive the reader.
  RowReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Overwrites `row` with the next one that is not blank. Returns false if there is none.
  bool read(Row& row);

 private:
  void read_line(Row& row);
  [[nodiscard]] bool ends_field(char letter) const;
  [[nodiscard]] std::size_t skip_padding(std::size_t from) const;
  std::optional<std::string> take_quoted_field();
  std::string take_plain_field();

  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
};

}  // namespace bench::logs
