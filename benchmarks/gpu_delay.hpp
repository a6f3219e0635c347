#pragma once

#include <cstdint>

namespace bench::gpu_delay {

/// Queues the storing of the GPU's time in `start_ns`, which is in its memory.
void queue_start(std::int64_t* start_ns, void* stream);

/// Queues a kernel that keeps the GPU busy for `share` of the time since then.
void queue_wait(const std::int64_t* start_ns, double share, void* stream);

}  // namespace bench::gpu_delay
