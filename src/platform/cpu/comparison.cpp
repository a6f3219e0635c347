#include "platform/cpu/comparison.hpp"

#include <functional>
#include <string_view>

#include "bench/half.hpp"
#include "platform/cpu/spinning.hpp"

namespace bench::platform {
namespace {

template <class T>
Distance distance_of(const ArrayPair& pair) {
  const auto* found = static_cast<const T*>(pair.found);
  const auto* accepted = static_cast<const T*>(pair.accepted);
  Distance total{};
#pragma omp parallel if (pair.count > 1 << 18 && may_wake_openmp())
  {
    Distance own{};
#pragma omp for nowait
    for (std::int64_t i = 0; i < pair.count; ++i) own.add(found[i], accepted[i], pair.scales[i]);
#pragma omp critical
    total.add(own);
  }
  return total;
}

}  // namespace

// Chunks are hashed apart so that threads can share them. Their odd weights make the order count.
Fingerprint host_fingerprint(std::span<const std::byte> bytes) {
  constexpr std::size_t kChunkBytes = 1 << 14;
  const std::string_view all(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const std::size_t chunks = (all.size() + kChunkBytes - 1) / kChunkBytes;
  const auto hash_chunk = [&](std::size_t i) {
    return (2 * i + 1) * std::hash<std::string_view>()(all.substr(i * kChunkBytes, kChunkBytes));
  };
  Fingerprint total = 0;
  if (chunks <= 64 || !may_wake_openmp()) {
    for (std::size_t i = 0; i < chunks; ++i) total += hash_chunk(i);
    return total;
  }
#pragma omp parallel for reduction(+ : total)
  for (std::size_t i = 0; i < chunks; ++i) total += hash_chunk(i);
  return total;
}

Distance host_distance(const ArrayPair& pair) {
  switch (pair.type) {
    case Real::float16: return distance_of<Float16>(pair);
    case Real::bfloat16: return distance_of<BFloat16>(pair);
    case Real::float32: return distance_of<float>(pair);
    default: return distance_of<double>(pair);
  }
}

}  // namespace bench::platform
