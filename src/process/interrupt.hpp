#pragma once

namespace bench::process {

/// Makes a closed pipe or a file-size limit an error to report, and not a signal.
void ignore_write_signals();

/// From now on Ctrl-C, SIGTERM and SIGHUP only ask the run to stop.
void catch_interrupts();

/// And so does SIGQUIT, which a command in a group of its own would otherwise outlive.
void catch_quit();

bool interrupted();

}  // namespace bench::process
