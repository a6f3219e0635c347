#pragma once

#include <cstddef>

namespace bench::platform {

/// Queues a kernel that reads `bytes` bytes from the zero-filled buffer `zeros`, which evicts the
/// contents of the L2 cache. Unlike a memset, it leaves no dirty lines for the next kernel to write
/// back.
void queue_cache_flush(void* zeros, std::size_t bytes, void* stream);

}  // namespace bench::platform
