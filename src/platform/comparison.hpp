// What a device can tell about its own memory without copying it to the host.
#pragma once

#include <cmath>
#include <cstdint>

namespace bench::platform {

/// A hash that shows whether memory has changed. Each kind of device has its own function.
using Fingerprint = std::uint64_t;

/// How floating-point values are stored.
enum class Real { float16, bfloat16, float32, float64 };

/// Two arrays to compare, and a scale for each of their elements. All are in the device's memory.
struct ArrayPair {
  Real type;
  const void* found;
  const void* accepted;
  const float* scales;
  std::int64_t count;
};

/// How far `found` is from `accepted`. Equal infinities are left out. Any other value that is not
/// finite makes the distance infinite.
struct Distance {
  double differences;  ///< These two are sums of squares, of the differences and of `accepted`.
  double sizes;

  /// The largest of |found - accepted| / (|accepted| + scale) for one element.
  double worst_element;

  /// |found - accepted| / |accepted|, for the arrays as vectors.
  [[nodiscard]] double whole() const {
    return differences > 0 ? std::sqrt(differences / sizes) : 0;
  }

  /// Takes one element into account. CUDA code may call this because it is constexpr.
  constexpr void add(double found, double accepted, double scale) {
    const double size = accepted < 0 ? -accepted : accepted;
    if (size < HUGE_VAL) sizes += size * size;
    if (found == accepted) return;
    const double gap = found < accepted ? accepted - found : found - accepted;
    const bool is_finite = gap < HUGE_VAL;
    add({is_finite ? gap * gap : HUGE_VAL, 0, is_finite ? gap / (size + scale) : HUGE_VAL});
  }

  /// Takes another part of the arrays into account.
  constexpr void add(const Distance& part) {
    differences += part.differences;
    sizes += part.sizes;
    if (part.worst_element > worst_element) worst_element = part.worst_element;
  }
};

}  // namespace bench::platform
