// Tells other programs on a GPU from the processes of this run.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace bench::sensors {

/// For a worker: the processes of its run that have a GPU's driver open, with itself first. They
/// are the idle workers of other files, and whatever users' code has started.
std::vector<int> own_gpu_users();

/// How many of the processes that NVML has `listed` are not among `own`, of which the first is
/// known to be on the GPU. Empty if the list is plainly incomplete.
std::optional<std::int64_t> count_other_users(const std::vector<int>& listed,
                                              const std::vector<int>& own);

}  // namespace bench::sensors
