#include "logs/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "logs/calendar.hpp"
#include "logs/names.hpp"
#include "logs/quantity.hpp"
#include "logs/timestamp.hpp"
#include "text/strings.hpp"
#include "text/unicode.hpp"

namespace bench::logs {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t kMostFieldsOfATime = 7;

// A number beside a time may look like a part of its date, but a date seldom changes.
bool is_one_timestamp(const Column& column, const Layout& layout) {
  const auto first = layout.model.fields.begin() + static_cast<std::ptrdiff_t>(column.first_field);
  if (std::any_of(first, first + static_cast<std::ptrdiff_t>(column.field_count), is_missing))
    return false;
  std::optional<Timestamp> last = parse_timestamp(column.text_in(layout.model), layout.time_format);
  if (!last || !last->is_only_a_time || (!last->date.empty() && !is_date(last->date))) return false;
  std::size_t changes = 0;
  for (const Row& row : layout.sample) {
    const std::optional<Timestamp> time = parse_timestamp(column.text_in(row), layout.time_format);
    if (time && std::exchange(last, time)->date != time->date) ++changes;
  }
  return changes <= 1 + layout.sample.size() / 4;
}

// The column that starts at this field, as the model row shows it.
Column column_from(std::size_t field, const Layout& layout) {
  const Names& fields = layout.model.fields;
  const std::size_t left = fields.size() - field;
  for (Column column{field, std::min(left, kMostFieldsOfATime)}; column.field_count > 1;
       --column.field_count) {
    if (is_one_timestamp(column, layout)) return column;
  }
  const auto quantity = parse_quantity(fields[field]);
  const bool unit_follows = layout.separator == ' ' && quantity && quantity->unit.empty() &&
                            left > 1 && is_unit(fields[field + 1]);
  return {field, unit_follows ? 2U : 1U};
}

std::string commonest(const std::map<std::string_view, int>& counts) {
  const auto most = std::ranges::max_element(counts, {}, [](auto& entry) { return entry.second; });
  return std::string(most != counts.end() ? most->first : "");
}

void find_type(Column& column, const std::vector<const Row*>& rows, const Layout& layout) {
  for (const Row* row : rows) {
    std::string text = column.text_in(*row);
    if (!is_missing(text)) column.sample.push_back(std::move(text));
  }
  std::size_t numbers = 0;
  std::size_t timestamps = 0;
  std::map<std::string_view, int> labels;
  std::map<std::string_view, int> units;
  for (const std::string& text : column.sample) {
    if (parse_timestamp(text, layout.time_format)) ++timestamps;
    const std::optional<Quantity> quantity = parse_quantity(text);
    if (!quantity) continue;
    ++numbers;
    ++labels[quantity->label];
    ++units[quantity->unit];
  }
  column.has_numbers = numbers > 0 && 2 * numbers >= column.sample.size();
  column.has_timestamps = timestamps > 0 && 2 * timestamps >= column.sample.size();
  if (!column.has_numbers) return;
  column.label = commonest(labels);
  column.unit = commonest(units);
}

// Where spaces separate the fields, "time (s)" is still one name.
Names names_in(const Row& row, char separator) {
  Names names;
  for (const std::string& field : row.fields) {
    if (separator == ' ' && !names.empty() && field.find_first_of("([") == 0) {
      names.back() += " " + field;
    } else {
      names.push_back(names.empty() && field.starts_with('#') ? field.substr(1) : field);
    }
  }
  return names;
}

// The name that a row gives to each column. Empty if it does not fit them, as a title does not.
Names as_header(const Row& row, const std::vector<Column>& columns, char separator) {
  const Row names{.fields = names_in(row, separator)};
  const std::size_t fields = columns.back().first_field + columns.back().field_count;
  const bool by_column = names.fields.size() == columns.size();
  if (separator == ' ' && !by_column && names.fields.size() != fields) return {};
  Names header;
  std::size_t filled = 0;
  std::size_t named = 0;
  for (const Column& column : columns) {
    header.push_back(by_column ? names.fields[header.size()] : column.text_in(names));
    if (column.sample.empty()) continue;
    // A title in a spreadsheet fills only its first field, and a header may leave that one empty.
    if (++filled == 2 && header.back().empty()) return {};
    if (column.first_field >= names.fields.size() && !by_column) return {};
    if (!header.back().empty()) ++named;
  }
  return 2 * named >= filled ? header : Names();
}

// A row that names no quantity has units, or notes of some other kind, if the row above names both.
bool is_row_of_units(const Names& names, const Names& above) {
  const auto is_name = [](const std::string& name) {
    return !is_unit(name) && (names_a_time(name) || names_a_temperature(name));
  };
  if (std::ranges::any_of(names, is_name)) return false;
  return std::ranges::any_of(names, is_unit) || std::ranges::all_of(names, is_missing) ||
         (std::ranges::any_of(above, names_a_time) &&
          std::ranges::any_of(above, names_a_temperature));
}

// The header is the last row above the data that fits the columns. It may have a row of units below
// it, and a row of other names above it.
void name_from_header(std::vector<Column>& columns, const Layout& layout) {
  std::vector<Names> headers;
  for (const Row& row : layout.above) {
    Names header = as_header(row, columns, layout.separator);
    if (!header.empty()) headers.push_back(std::move(header));
  }
  const auto take_last = [&] {
    Names last = std::move(headers.back());
    headers.pop_back();
    return last;
  };
  if (headers.empty()) return;
  const Names none(columns.size());
  const bool has_units = headers.size() > 1 && is_row_of_units(headers.back(), headers.rbegin()[1]);
  const Names units = has_units ? take_last() : none;
  const Names names = take_last();
  const auto is_reading = [&](const std::string& name) { return layout.is_reading(name); };
  const bool has_more = !headers.empty() && std::ranges::none_of(headers.back(), is_reading);
  const Names more = has_more ? take_last() : none;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].name = is_missing(units[i]) ? names[i] : trim(names[i] + " " + units[i]);
    columns[i].other_names = {names[i], more[i]};
  }
}

// In a line of words, such as "CPU: 40.9 GPU: 29.9", the word before a number is its name.
std::string word_before(const Column& column, const Column& before) {
  const bool is_constant =
      !before.sample.empty() && !before.has_numbers &&
      std::ranges::count(before.sample, before.sample.front()) == std::ssize(before.sample);
  return column.has_numbers && is_constant && !before.has_timestamps ? before.sample.front() : "";
}

}  // namespace

std::string excerpt(const std::string& field) { return shorten(field, 40); }

std::string Column::text_in(const Row& row) const {
  if (first_field >= row.fields.size()) return "";
  std::string text = row.fields[first_field];
  const std::size_t end = std::min(first_field + field_count, row.fields.size());
  for (std::size_t i = first_field + 1; i < end; ++i) {
    if (!row.fields[i].empty()) text.append(text.empty() ? "" : " ").append(row.fields[i]);
  }
  return text;
}

std::string Column::title() const {
  return name.empty() ? fmt::format("column {}", number())
                      : fmt::format("column {} '{}'", number(), excerpt(name));
}

std::vector<Column> find_columns(const Layout& layout) {
  std::vector<const Row*> rows;
  for (const Row& row : layout.sample) {
    if (layout.may_be_data(row)) rows.push_back(&row);
  }
  std::vector<Column> columns;
  for (std::size_t field = 0; field < layout.model.fields.size();
       field += columns.back().field_count)
    find_type(columns.emplace_back(column_from(field, layout)), rows, layout);
  name_from_header(columns, layout);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Column& column = columns[i];
    if (column.name.empty()) column.name = column.label;
    if (column.name.empty() && layout.separator == ' ' && i > 0)
      column.name = word_before(column, columns[i - 1]);
    column.other_names.push_back(column.label);
    std::erase(column.other_names, "");
  }
  return columns;
}

}  // namespace bench::logs
