#pragma once

#include <algorithm>
#include <cstdint>

namespace bench::kernels {

/// For each step t in turn: state[i] = state[i] * lambda[i mod cells] + input[t].
struct Decay {
  float* state;
  const float* lambda;
  const float* input;
  std::int64_t elements;  ///< A multiple of `cells`.
  std::int64_t cells;
  std::int64_t steps;
  std::int64_t observe_every;  ///< The state is whole in memory this often; 0 for only at the end.
};

/// Calls `pass(part, backwards)` for each stretch of steps between observations. A pass that starts
/// where the last one ended finds that end of the state still in the cache, so they alternate.
template <class Pass>
void for_each_pass(const Decay& decay, const Pass& pass) {
  const std::int64_t stretch = decay.observe_every > 0 ? decay.observe_every : decay.steps;
  bool backwards = false;
  for (std::int64_t done = 0; done < decay.steps; done += stretch, backwards = !backwards) {
    Decay part = decay;
    part.input += done;
    part.steps = std::min(stretch, decay.steps - done);
    pass(part, backwards);
  }
}

}  // namespace bench::kernels
