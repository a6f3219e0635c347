// The command lines that `ab` and `bisect` share: some operands of their own, and then a subject.
#pragma once

#include <functional>
#include <vector>

#include "cli/ab_subject.hpp"

namespace bench::cli {

/// Measures the subject, and returns the exit code. It adds its own files to `paths`.
using RunAb = std::function<int(const AbSubject&, const Arguments&, Paths& paths)>;

/// `command`, with the options and the forms for every kind of subject. `leading` gives the
/// operands that come before the subject. From the time that `run` is called, Ctrl-C only asks it
/// to stop.
Command with_subjects(Command command, const Workloads& workloads, const OperandsFor& leading,
                      const RunAb& run);

}  // namespace bench::cli
