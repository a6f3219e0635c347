#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/cost.hpp"

namespace bench {

/// One way to run a case: on a device, with an implementation and a number of threads.
struct PickCandidate {
  /// What it does not share with the others. That is a bare value, such as "cuda:0", or options to
  /// pass on, such as "--device cpu --threads 4", if the candidates differ in several ways.
  std::string name;
  Result result;
  std::optional<double> cost{};  ///< Of one call; empty if it has none.
};

struct Pick {
  Cost by = Cost::time;
  std::vector<PickCandidate> candidates{};  ///< In the order in which they were given.
  std::optional<std::size_t> chosen{};      ///< Empty if none of them could run the case.
  bool tie = false;                         ///< A later candidate is as good.
};

}  // namespace bench
