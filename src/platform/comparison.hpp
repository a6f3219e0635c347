// What a device can tell about its own memory without copying it to the host.
#pragma once

#include <cmath>
#include <cstdint>

namespace bench::platform {

/// A hash that shows whether memory has changed. Each kind of device has its own function.
using Fingerprint = std::uint64_t;

/// `Distance` also measures each stretch of this many neighbouring values.
inline constexpr int kStretchValues = 32;

/// How far one array of floating-point values is from another, as |found - accepted| / |accepted|.
/// Equal infinities are left out. Any other value that is not finite makes the distance infinite.
struct Distance {
  double whole = 0;
  double worst_stretch = 0;
};

/// The sums of squares from which a `Distance` is worked out.
struct DistanceSums {
  double differences;
  double sizes;
  double worst_ratio;  ///< Of the two sums over one stretch.
};

inline Distance distance_from(const DistanceSums& sums) {
  return {sums.differences > 0 ? std::sqrt(sums.differences / sums.sizes) : 0,
          std::sqrt(sums.worst_ratio)};
}

}  // namespace bench::platform
