#pragma once

namespace bench::runner {

/// From now on Ctrl-C, SIGTERM and SIGHUP only ask the run to stop, and a closed pipe or a
/// file-size limit is an error to report and not a signal.
void catch_interrupts();

bool interrupted();

}  // namespace bench::runner
