// The standard streams, and what is said to the user on standard error.
#pragma once

#include <string>
#include <vector>

#include "model/result.hpp"
#include "render/output.hpp"
#include "runner/plan.hpp"

namespace bench::cli {

/// Whether `descriptor` is a terminal that can move its cursor.
bool is_terminal(int descriptor);

/// The streams, with their widths: `COLUMNS` if that is set, or else the terminal's. Text for a
/// file or a pipe has a fixed width.
render::Output standard_output();
render::Output standard_error();

void write_error_stream(std::string_view text);

/// One line, whatever is in `message`.
void report_error(const std::string& message);
void report_note(const std::string& message);

/// Lines that another program printed, made safe for a terminal.
void report_output(const std::vector<std::string>& lines);

/// Wrapped to fit the terminal.
void report_warning(const std::string& message);

/// Says which arrays the `--input` files lack, and which of theirs are ignored, if there are any.
void report_input_arrays(const runner::Plan& plan);

/// Each kind of warning once, in full, with the number of other cases that have it.
void report_warnings(const std::vector<Result>& results);

}  // namespace bench::cli
