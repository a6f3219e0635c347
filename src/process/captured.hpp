#pragma once

#include <string>
#include <vector>

namespace bench::process {

struct Transcript {
  std::string output;
  std::string complaint;  ///< Its last line of errors, or else how it ended.
  int exit_code = -1;
};

/// Runs a program to its end, unless that takes over `limit_s` or the user interrupts. `cpus` is as
/// in `Launch`. Throws `StartError`.
Transcript run_captured(const std::vector<std::string>& words, const std::vector<int>& cpus,
                        double limit_s);

}  // namespace bench::process
