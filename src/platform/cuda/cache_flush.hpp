#pragma once

#include <cstddef>

namespace bench::platform {

/// Queues a read of `bytes` zeroed bytes, which displaces the L2 cache's contents. Unlike a memset
/// it leaves no dirty lines for the next kernel to write back.
void queue_cache_flush(void* zeros, std::size_t bytes, void* stream);

}  // namespace bench::platform
