#pragma once

#include <cstdint>
#include <string_view>

namespace bench {

/// FNV-1a, which unlike `std::hash` is the same in every build.
inline std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

}  // namespace bench
