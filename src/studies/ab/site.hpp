#pragma once

#include <functional>
#include <string>
#include <vector>

#include "process/child_process.hpp"

namespace bench::studies {

/// Where one side of an A/B test runs. The default is the user's own folder and environment.
struct Site {
  /// The folder and the environment for its programs.
  process::Launch surroundings{};

  /// Gives this side's version of a file of code that the user named.
  std::function<std::string(const std::string& path)> locate = std::identity();

  /// Why a command that works in the user's folder may fail here; empty if no reason is known.
  std::string advice{};

  [[nodiscard]] process::Launch launch(std::vector<std::string> words,
                                       std::vector<int> cpus = {}) const {
    process::Launch launch = surroundings;
    launch.words = std::move(words);
    launch.cpus = std::move(cpus);
    return launch;
  }
};

}  // namespace bench::studies
