#pragma once

#include <cstddef>
#include <span>

namespace bench::harness {

using Fingerprint = std::size_t;

/// A hash that tells whether memory has changed, without a copy of it.
Fingerprint fingerprint_of(std::span<const std::byte> bytes);

}  // namespace bench::harness
