#pragma once

#include <unistd.h>

#include "cli/command.hpp"
#include "process/child_process.hpp"
#include "render/table/grid.hpp"

namespace bench::cli {

/// The command after "--". Unless the format is the table, standard output is for data alone, so
/// the command's goes to standard error.
inline process::Launch wrapped_launch(const Arguments& arguments, render::Format format) {
  process::Launch launch{arguments.wrapped};
  if (format != render::Format::table) launch.descriptors = {{STDERR_FILENO, STDOUT_FILENO}};
  return launch;
}

}  // namespace bench::cli
