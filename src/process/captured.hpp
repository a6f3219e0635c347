#pragma once

#include <string>

#include "process/child_process.hpp"

namespace bench::process {

struct Transcript {
  std::string output;
  std::string complaint;  ///< Its last line of errors, or else how it ended.
  int exit_code = -1;     ///< -1 if it was stopped. The members below are then empty.
  std::string errors{};
  std::string ending{};  ///< As in "exited with code 1".
  double elapsed_s = 0;
  Resources resources{};

  /// How it ended, and then its last line of errors if it has one.
  [[nodiscard]] std::string account() const {
    const bool has_both = !ending.empty() && complaint != "it " + ending;
    return has_both ? "it " + ending + ": " + complaint : complaint;
  }
};

/// What becomes of a program's standard output.
enum class StandardOutput { kept, with_errors, discarded };

/// Runs a program to its end in a process group of its own, unless that takes over `limit_s` or the
/// user interrupts. Throws `StartError`.
Transcript run_captured(Launch launch, double limit_s,
                        StandardOutput handling = StandardOutput::kept);

}  // namespace bench::process
