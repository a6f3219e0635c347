#include "harness/check/fingerprint.hpp"

#include <functional>
#include <string_view>

namespace bench::harness {

// Chunks are hashed apart so that threads can share them. Their odd weights make the order count.
Fingerprint fingerprint_of(std::span<const std::byte> bytes) {
  constexpr std::size_t kChunkBytes = 1 << 14;
  const std::string_view all(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const std::size_t chunks = (all.size() + kChunkBytes - 1) / kChunkBytes;
  const auto hash_chunk = [&](std::size_t i) {
    return (2 * i + 1) * std::hash<std::string_view>()(all.substr(i * kChunkBytes, kChunkBytes));
  };
  Fingerprint total = 0;
  if (chunks <= 64) {
    for (std::size_t i = 0; i < chunks; ++i) total += hash_chunk(i);
    return total;
  }
#pragma omp parallel for reduction(+ : total)
  for (std::size_t i = 0; i < chunks; ++i) total += hash_chunk(i);
  return total;
}

}  // namespace bench::harness
