// Dates in a log. Only differences of time matter there, so it need not be known whether a date
// starts with its day or its month.
#pragma once

#include <optional>
#include <string_view>

namespace bench::logs {

/// Whether the text is a date and nothing else: "2024-03-09", "9.3.24", "20240309" or "Sat Mar 9".
bool is_date(std::string_view text);

/// Whether `later` is the day after `earlier`, in any of the usual orders of day, month and year.
/// Empty if that cannot be told, as without a year or with a month's name in another language.
std::optional<bool> is_next_day(std::string_view earlier, std::string_view later);

}  // namespace bench::logs
