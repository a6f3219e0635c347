#pragma once

#include <cstddef>
#include <span>

#include "platform/comparison.hpp"

namespace bench::platform {

Fingerprint host_fingerprint(std::span<const std::byte> bytes);

Distance host_distance(const ArrayPair& pair);

}  // namespace bench::platform
