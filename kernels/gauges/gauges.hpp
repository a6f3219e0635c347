// Kernels that each do one thing as fast as a device can, to measure its peak rates: summing floats
// (read bandwidth), copying them (copy bandwidth), repeating an FMA (arithmetic), and doing almost
// nothing (the overhead of a launch or a parallel region).
#pragma once

#include <cstdint>

namespace bench::kernels {

/// Memory is read and copied in chunks of this many floats, which start on cache lines.
inline constexpr std::int64_t kChunkFloats = 1 << 14;

/// Twelve independent dependency chains hide the latency of two FMA units.
inline constexpr int kFmaChains = 12;
inline constexpr std::int64_t kFmaPartFloats = 256 * std::int64_t{kFmaChains};

/// Loads each value of `from`, applies value = value * factor + addend `steps` times, and stores it
/// in `to`. Both arrays have `parts * kFmaPartFloats` values.
struct FmaChains {
  const float* from;
  float* to;
  std::int64_t parts;
  int steps;
  float factor;
  float addend;
};

}  // namespace bench::kernels
