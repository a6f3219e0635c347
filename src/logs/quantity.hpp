// A number in a field, as people, spreadsheets and programs write one.
#pragma once

#include <optional>
#include <string_view>

namespace bench::logs {

/// "cpu=40.9'C" has the label "cpu", the value 40.9 and the unit "'C". The views are of the field.
struct Quantity {
  std::string_view label;
  double value = 0;
  std::string_view unit;
};

/// A label ends in "=", ":" or "@". The number may have a decimal point or comma, and marks between
/// its thousands. A mark that could be either is taken as the decimal one.
std::optional<Quantity> parse_quantity(std::string_view field);

/// "9.3.2024" has three.
int count_digit_groups(std::string_view field);

/// Whether the field stands for no value: it is empty, or like "-", "N/A" or "[Not Supported]".
bool is_missing(std::string_view field);

}  // namespace bench::logs
