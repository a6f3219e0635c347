// Kernels that each do one thing as fast as a device can, to measure its peak rates: summing floats
// (read bandwidth), copying them (copy bandwidth), following links (latency), repeating an FMA
// (arithmetic), and doing almost nothing (the overhead of a launch or a parallel region).
#pragma once

#include <cstdint>

#include "kernels/common/portable.hpp"

namespace bench::kernels {

/// Memory is read and copied in chunks of this many floats, which start on cache lines.
inline constexpr std::int64_t kChunkFloats = 1 << 14;

/// Reads `from`, which is [chunks][length], `passes` times over, and writes each chunk's sum in
/// each pass to `sums`, which is [chunks][passes].
struct ChunkSums {
  const float* from;
  float* sums;
  std::int64_t chunks;
  std::int64_t length;  ///< `kChunkFloats` or, on a CPU, any multiple of `kChunkGrain`.
  std::int64_t passes;
};

inline constexpr std::int64_t kChunkGrain = 128;

/// Each of `walkers` starts at its place in `starts`, applies place = links[place] `hops` times,
/// and writes where it got to in `ends`. Every load has to wait for the one before it.
struct LinkWalk {
  const std::int32_t* links;
  const std::int32_t* starts;
  std::int32_t* ends;
  std::int64_t walkers;
  std::int64_t hops;

  BENCH_PORTABLE void operator()(std::int64_t walker) const {
    std::uint32_t place = starts[walker];
    for (std::int64_t hop = 0; hop < hops; ++hop) place = links[place];
    ends[walker] = static_cast<std::int32_t>(place);
  }
};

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
