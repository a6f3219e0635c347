// Linux can kill a child when its parent dies, but not the child's own children. A guardian is a
// process between the two that does so.
#pragma once

#include <sys/types.h>

namespace bench::process {

/// For a child of `parent`, between its fork and its exec. It forks again, and returns in the new
/// process, or returns false if there is none. The caller becomes the guardian: it closes
/// `descriptor`, and ends with the new process's exit status, or 128 plus its signal. If `parent`
/// dies first, it kills every descendant, even one that has left its group or lost its parent.
bool continue_under_guardian(pid_t parent, int descriptor);

}  // namespace bench::process
