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
  /// The whole state is written to memory after every so many steps. 0 means only at the end.
  std::int64_t observe_every;
};

/// Calls `pass(part, backwards)` for each run of steps between two observations. The direction
/// alternates, so that each pass starts at the end of the state that the previous pass left in the
/// cache.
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
