#include "logs/rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bench/errors.hpp"
#include "text/strings.hpp"

namespace bench::logs {
namespace {

constexpr std::size_t kMostFields = 10'000;

// Spreadsheets put no-break spaces between thousands and before units.
std::string tidied(std::string_view field) {
  if (std::ranges::all_of(field, [](unsigned char letter) { return letter < 0x80; }))
    return trim(field);
  return trim(replace_all(replace_all(field, "\u00A0", " "), "\u202F", " "));
}

}  // namespace

bool RowReader::read(Row& row) {
  while (!rest_.empty()) {
    read_line(row);
    if (!std::ranges::all_of(row.fields, &std::string::empty)) return true;
  }
  return false;
}

void RowReader::read_line(Row& row) {
  row.line = line_;
  row.fields.clear();
  row.is_comment = rest_.starts_with("# ");
  if (row.is_comment) rest_.remove_prefix(2);
  while (true) {
    rest_.remove_prefix(skip_padding(0));
    std::optional<std::string> quoted = take_quoted_field();
    std::string field = quoted ? std::move(*quoted) : take_plain_field();
    if (quoted || !field.empty() || separator_ != ' ') row.fields.push_back(std::move(field));
    if (row.fields.size() > kMostFields)
      throw InputError(fmt::format("line {} has over {} columns", row.line, kMostFields));
    if (!rest_.starts_with(separator_)) break;
    rest_.remove_prefix(1);
  }
  row.is_unfinished = rest_.empty();
  // A program that writes "\r\n" to a Windows text file ends its lines with "\r\r\n".
  for (const std::string_view line_end : {"\n", "\r\n", "\r\r\n", "\r"}) {
    if (!rest_.starts_with(line_end)) continue;
    rest_.remove_prefix(line_end.size());
    break;
  }
  ++line_;
}

bool RowReader::ends_field(char letter) const {
  return letter == separator_ || letter == '\n' || letter == '\r';
}

std::size_t RowReader::skip_padding(std::size_t from) const {
  while (separator_ != ' ' && from < rest_.size() && rest_[from] == ' ') ++from;
  return from;
}

std::optional<std::string> RowReader::take_quoted_field() {
  if (!rest_.starts_with('"')) return std::nullopt;
  std::size_t close = rest_.find('"', 1);
  while (close != rest_.npos && rest_.substr(close).starts_with("\"\""))
    close = rest_.find('"', close + 2);
  if (close == rest_.npos) return std::nullopt;
  const std::size_t end = skip_padding(close + 1);
  if (end < rest_.size() && !ends_field(rest_[end])) return std::nullopt;
  const std::string_view inside = rest_.substr(1, close - 1);
  line_ += std::ranges::count(inside, '\n');
  rest_.remove_prefix(end);
  return tidied(replace_all(inside, "\"\"", "\""));
}

std::string RowReader::take_plain_field() {
  std::size_t end = 0;
  while (end < rest_.size() && !ends_field(rest_[end])) ++end;
  const std::string_view field = rest_.substr(0, end);
  rest_.remove_prefix(end);
  return tidied(field);
}

}  // namespace bench::logs
