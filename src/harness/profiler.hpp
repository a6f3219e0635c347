// Finds where the time of a run goes, in runs of its own that follow the timed ones.
#pragma once

#include <vector>

#include "harness/executor.hpp"
#include "model/profile.hpp"
#include "platform/cuda/kernel_trace.hpp"

namespace bench::harness {

/// The calls of one run, in any order.
using TracedRun = std::vector<platform::TracedCall>;

/// The mean of the runs. It leaves out any that kept the device busy for over 1.5 times as long as
/// the median run, since something else has stalled those.
Profile profile_of(std::vector<TracedRun> runs);

/// Lists a GPU's kernels, or a CPU's stages. It makes up to 20 runs: `--reps` of them or, without
/// that, as many as fit in half a second. Throws `UnavailableError` if a GPU cannot be traced.
Profile take_profile(Executor& executor, DeviceKind device, const StoppingRule& rule);

}  // namespace bench::harness
