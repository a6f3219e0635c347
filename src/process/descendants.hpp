#pragma once

#include <vector>

namespace bench::process {

/// The children of a process, theirs, and so on.
std::vector<int> descendants_of(int pid);

/// False too for one that has ended and is only waiting to be reaped.
bool is_running(int pid);

}  // namespace bench::process
