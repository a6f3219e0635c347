#pragma once

#include <cstdint>

namespace bench::kernels {

/// One pass: for each step t in turn, state[i] = state[i] * lambda[i mod cells] + input[t]. The
/// state need be in memory only after the last step.
struct Decay {
  float* state;
  const float* lambda;
  const float* input;
  std::int64_t elements;  ///< A multiple of `cells`.
  std::int64_t cells;
  std::int64_t steps;
  /// Asks the kernel to start at the end of the state, which the last pass may have left in a
  /// cache.
  bool backwards = false;
  /// Whether another pass of the same run comes just before this one.
  bool follows_pass = false;
};

}  // namespace bench::kernels
