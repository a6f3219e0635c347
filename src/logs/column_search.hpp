// Finding a log's columns by their names, and listing them in messages.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "logs/columns.hpp"

namespace bench::logs {

using Candidates = std::vector<const Column*>;
using ColumnTest = std::function<bool(const Column&)>;

Candidates those_that(const Candidates& columns, const ColumnTest& test);

/// The first column whose name has exactly the letters and digits of one of `names`, or null.
const Column* column_named(const Candidates& columns, const std::vector<std::string>& names);

/// The column that a user gave to `option`: by its name, by its number, or by some words of its
/// name. Where several match, those that are `suitable` are preferred. Throws `InputError` unless
/// that leaves one.
const Column& find_column(const Candidates& columns, const std::string& option,
                          const std::string& wanted, const ColumnTest& suitable = nullptr);

/// "column 2 'CPU', column 4 'GPU'", or the first few of many.
std::string titles(const Candidates& columns);

}  // namespace bench::logs
