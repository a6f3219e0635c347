// How a fault ends the program: with one line on standard error, and its exit code.
#pragma once

#include <functional>

namespace bench::cli {

/// Returns what `run` does or, if it throws, reports that and returns the exit code for it. The
/// codes differ if `wraps_a_command`, because the usual ones could be taken for the user's
/// command's.
int with_errors_reported(const std::function<int()>& run, bool wraps_a_command = false);

}  // namespace bench::cli
