#pragma once

#include <vector>

namespace bench::process {

/// Returns the PIDs of a process's children, their children, and so on.
std::vector<int> descendants_of(int pid);

/// Returns whether the process exists and is not a zombie (ended but not yet reaped).
bool is_running(int pid);

}  // namespace bench::process
