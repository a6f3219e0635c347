// Every `Array` lies between two bands of a known byte, which show whether something has written
// outside it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace bench {

#ifdef __SANITIZE_ADDRESS__
// AddressSanitizer has bands of its own, which also catch reads, and ours would hide faults from
// it.
inline constexpr std::size_t kGuardBytes = 0;
#else
inline constexpr std::size_t kGuardBytes = 256;
#endif

inline constexpr std::byte kGuardByte{0xC3};

/// `bytes` are all those of an `Array`. Gives the offset from its start of the first byte in either
/// band that has changed.
inline std::optional<std::int64_t> find_stray_write(std::span<const std::byte> bytes) {
  constexpr auto kBand = static_cast<std::int64_t>(kGuardBytes);
  for (const std::int64_t band : {-kBand, std::ssize(bytes)}) {
    for (std::int64_t at = band; at != band + kBand; ++at) {
      if (*(bytes.data() + at) != kGuardByte) return at;
    }
  }
  return std::nullopt;
}

}  // namespace bench
