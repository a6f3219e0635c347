#pragma once

#include <unistd.h>

#include "cli/command.hpp"
#include "process/child_process.hpp"
#include "render/table/grid.hpp"

namespace bench::cli {

/// The command after "--". Unless the format is the table, standard output is for data alone, so
/// the command's goes to standard error.
inline runner::Launch wrapped_launch(const Arguments& arguments, io::Format format) {
  runner::Launch launch{arguments.wrapped};
  if (format != io::Format::table) launch.descriptors = {{STDERR_FILENO, STDOUT_FILENO}};
  return launch;
}

}  // namespace bench::cli
