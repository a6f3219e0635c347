#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/case_spec.hpp"

namespace bench::runner {

/// What a user asked of one workload. The lists multiply.
struct Request {
  std::map<std::string, std::string> params;  ///< Only those given, as they were typed.
  std::vector<std::string> devices;           ///< Empty for the default.
  std::vector<Implementation> impls{Impl::tuned};
  std::optional<Source> workload_source;  ///< If a Python file defines the workload.
  std::vector<int> threads;               ///< Empty for as many as the device allows.
  std::vector<Cache> caches{Cache::warm};
  std::vector<Transfer> transfers{Transfer::none};
  Clock clock = Clock::device;
  std::uint64_t seed = 0;
  std::vector<std::string> inputs;  ///< Files of arrays. Empty to generate them.
  Method method;
  bool first_defaults = false;  ///< Defaults that are lists give only their first value.

  [[nodiscard]] bool needs_one_case() const {
    return !method.save_input.empty() || !method.save_output.empty();
  }
};

}  // namespace bench::runner
