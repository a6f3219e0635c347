#pragma once

#include <unistd.h>

#include "cli/command.hpp"
#include "process/child_process.hpp"
#include "render/format.hpp"

namespace bench::cli {

/// The command after "--". Its output goes to standard error if it would spoil our own.
inline process::Launch wrapped_launch(const Arguments& arguments, const render::Format& format) {
  process::Launch launch{.words = arguments.wrapped, .guarded = true};
  if (!format.shares_stream) launch.descriptors = {{STDERR_FILENO, STDOUT_FILENO}};
  return launch;
}

}  // namespace bench::cli
