// Each function queues a kernel on `stream` that adds to a total in device memory. The caller sets
// that to zero beforehand.
#pragma once

#include <cstddef>

#include "platform/comparison.hpp"

namespace bench::platform {

/// Regions that add to one total need different values of `salt`, so that their order counts.
void queue_fingerprint(const std::byte* data, std::size_t bytes, std::uint64_t salt,
                       Fingerprint* total, void* stream);

void queue_distance(const ArrayPair& pair, Distance* total, void* stream);

}  // namespace bench::platform
