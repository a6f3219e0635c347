#include "logs/column_search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bench/errors.hpp"
#include "logs/names.hpp"
#include "text/strings.hpp"
#include "text/suggest.hpp"

namespace bench::logs {
namespace {

ColumnTest has_name(std::function<bool(const std::string&)> matches) {
  return [matches = std::move(matches)](const Column& column) {
    return matches(column.name) || std::ranges::any_of(column.other_names, matches);
  };
}

// The strictest first.
std::vector<ColumnTest> ways_to_match(const std::string& wanted) {
  const std::vector<std::string> words = words_of(wanted);
  const auto has_the_number = [wanted](const Column& column) {
    for (std::size_t i = 0; i < column.field_count; ++i) {
      if (wanted == std::to_string(column.number() + i)) return true;
    }
    return false;
  };
  if (count_digits(wanted) == wanted.size()) return {has_the_number};
  return {has_name([wanted](const std::string& name) { return name == wanted; }),
          has_name([plain = join(words, "")](const std::string& name) {
            return !plain.empty() && letters_and_digits(name) == plain;
          }),
          has_name([words](const std::string& name) {
            const std::vector<std::string> own = words_of(name);
            return !words.empty() &&
                   std::search(own.begin(), own.end(), words.begin(), words.end()) != own.end();
          })};
}

}  // namespace

Candidates those_that(const Candidates& columns, const ColumnTest& test) {
  Candidates found;
  for (const Column* column : columns) {
    if (test(*column)) found.push_back(column);
  }
  return found;
}

const Column* column_named(const Candidates& columns, const std::vector<std::string>& names) {
  const Candidates found = those_that(columns, [&](const Column& column) {
    return std::ranges::count(names, letters_and_digits(column.name)) > 0;
  });
  return found.empty() ? nullptr : found.front();
}

const Column& find_column(const Candidates& columns, const std::string& option,
                          const std::string& wanted, const ColumnTest& suitable) {
  for (const ColumnTest& matches : ways_to_match(wanted)) {
    Candidates found = those_that(columns, matches);
    if (suitable && !those_that(found, suitable).empty()) found = those_that(found, suitable);
    if (found.size() == 1) return *found.front();
    if (found.empty()) continue;
    throw InputError(fmt::format("several columns match '{}', so give {} the number of one: {}",
                                 excerpt(wanted), option, titles(found)));
  }
  std::vector<std::string> names;
  for (const Column* column : columns) {
    names.push_back(column->name);
    names.insert(names.end(), column->other_names.begin(), column->other_names.end());
  }
  std::erase(names, "");
  const std::string meant = closest(wanted, names);
  throw InputError(fmt::format(
      "it has no column '{}' for {}; {}", excerpt(wanted), option,
      !meant.empty()  ? fmt::format("did you mean '{}'?", excerpt(meant))
      : names.empty() ? fmt::format("it has no header, so give a number from 1 to {}",
                                    columns.back()->first_field + columns.back()->field_count)
                      : "choose from " + titles(columns)));
}

std::string titles(const Candidates& columns) {
  constexpr std::size_t kMostListed = 6;
  std::vector<std::string> parts;
  for (const Column* column : columns) {
    if (parts.size() < kMostListed) parts.push_back(column->title());
  }
  if (columns.size() > kMostListed)
    parts.push_back(fmt::format("and {} more", columns.size() - kMostListed));
  return join(parts, ", ");
}

}  // namespace bench::logs
