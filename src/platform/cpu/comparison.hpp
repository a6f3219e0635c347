#pragma once

#include <cstddef>
#include <span>

#include "platform/comparison.hpp"

namespace bench::platform {

Fingerprint host_fingerprint(std::span<const std::byte> bytes);

/// `T` is float or double.
template <class T>
Distance host_distance(const T* found, const T* accepted, std::int64_t count);

}  // namespace bench::platform
