// The two 16-bit floating-point types. They only store values: arithmetic on them is in float.
#pragma once

#include <cstdint>

namespace bench {

/// A number with a sign bit, `kExponentBits` of exponent and the rest for the fraction. It has the
/// layout of CUDA's `__half` or `__nv_bfloat16`, so a pointer to it may be cast to one of those.
template <int kExponentBits>
struct HalfFloat {
  std::uint16_t bits;

  HalfFloat() = default;
  HalfFloat(double value);  ///< Rounds to the nearest.
  operator float() const;

  HalfFloat& operator+=(double other) { return *this = *this + other; }
  HalfFloat& operator-=(double other) { return *this = *this - other; }
  HalfFloat& operator*=(double other) { return *this = *this * other; }
  HalfFloat& operator/=(double other) { return *this = *this / other; }

  /// The largest finite value.
  static HalfFloat largest() {
    HalfFloat value{};
    value.bits = 0x7FFF - (1 << (15 - kExponentBits));
    return value;
  }
};

using Float16 = HalfFloat<5>;
using BFloat16 = HalfFloat<8>;

template <class T>
inline constexpr bool kIsHalfFloat = false;
template <int kExponentBits>
inline constexpr bool kIsHalfFloat<HalfFloat<kExponentBits>> = true;

}  // namespace bench
