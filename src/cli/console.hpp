// What is said to the user on standard error.
#pragma once

#include <string>
#include <vector>

#include "model/result.hpp"

namespace bench::cli {

/// Whether `descriptor` is a terminal that can move its cursor.
bool is_terminal(int descriptor);
bool wants_colour(int descriptor);

void write_error_stream(const std::string& text);

/// One line, whatever is in `message`.
void report_error(const std::string& message);
void report_note(const std::string& message);

/// Wrapped to fit the page.
void report_warning(const std::string& message);

/// Each kind of warning once, in full, with the number of other cases that have it.
void report_warnings(const std::vector<Result>& results);

}  // namespace bench::cli
