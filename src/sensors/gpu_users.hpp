// Tells other programs on a GPU from the processes of this run.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bench::sensors {

/// For a worker: itself, and then the other descendants of its `runner` that have a file open whose
/// path starts as one of the `drivers` does. They are the idle workers of other files, and whatever
/// users' code has started. The second default is the GPU's file under WSL.
std::vector<int> own_gpu_users(int runner, const std::vector<std::string>& drivers = {"/dev/nvidia",
                                                                                      "/dev/dxg"});

/// How many of the processes that NVML has `listed` are not among `own`, of which the first is
/// known to be on the GPU. Empty if the list is plainly incomplete.
std::optional<std::int64_t> count_other_users(const std::vector<int>& listed,
                                              const std::vector<int>& own);

}  // namespace bench::sensors
