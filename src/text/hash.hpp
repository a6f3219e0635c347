#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace bench {

/// FNV-1a, which unlike `std::hash` is the same in every build.
inline std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

/// The same, as 16 hexadecimal digits.
inline std::string hash_digits(std::string_view text) {
  return fmt::format("{:016x}", stable_hash(text));
}

}  // namespace bench
