#include "platform/cpu/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string_view>

namespace bench::platform {

// Chunks are hashed apart so that threads can share them. Their odd weights make the order count.
Fingerprint host_fingerprint(std::span<const std::byte> bytes) {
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

template <class T>
Distance host_distance(const T* found, const T* accepted, std::int64_t count) {
  double all_differences = 0;  // These are sums of squares.
  double all_sizes = 0;
  double worst_ratio = 0;
#pragma omp parallel for reduction(+ : all_differences, all_sizes) reduction(max : worst_ratio) \
    if (count > 1 << 18)
  for (std::int64_t first = 0; first < count; first += kStretchValues) {
    double differences = 0;
    double sizes = 0;
    for (std::int64_t i = first; i < std::min(first + kStretchValues, count); ++i) {
      const double right = accepted[i];
      const double difference = found[i] == accepted[i] ? 0 : found[i] - right;
      differences += std::isnan(difference) ? HUGE_VAL : difference * difference;
      if (std::isfinite(right)) sizes += right * right;
    }
    all_differences += differences;
    all_sizes += sizes;
    if (differences > 0) worst_ratio = std::max(worst_ratio, differences / sizes);
  }
  return distance_from({all_differences, all_sizes, worst_ratio});
}

template Distance host_distance(const float*, const float*, std::int64_t);
template Distance host_distance(const double*, const double*, std::int64_t);

}  // namespace bench::platform
