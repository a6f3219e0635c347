// Kernels that each do one thing as fast as a device can, to find its ceilings.
#pragma once

#include <cstdint>

namespace bench::kernels {

/// Memory is read and copied in chunks of this many floats, which start on cache lines.
inline constexpr std::int64_t kChunkFloats = 1 << 14;

/// Twelve independent chains cover the latency of two FMA units.
inline constexpr int kFmaChains = 12;
inline constexpr std::int64_t kFmaPartFloats = 256 * std::int64_t{kFmaChains};

/// to = from, and then `steps` times to = to * factor + addend, on `parts` of `kFmaPartFloats`.
struct FmaChains {
  const float* from;
  float* to;
  std::int64_t parts;
  int steps;
  float factor;
  float addend;
};

}  // namespace bench::kernels
