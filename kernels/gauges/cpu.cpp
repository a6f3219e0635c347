// The CPU kernels that measure peak rates; gauges.hpp gives the maths. All the arrays are flat.
//
// Sums and copies are bound by memory bandwidth: each thread goes through its own contiguous
// part. The FMA chains stay in registers through all their steps, so the FMA rate bounds them.
#include "kernels/gauges/cpu.hpp"

#include "kernels/common/cpu_parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gauges/cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using GaugeFloats = hn::CappedTag<float, 16>;
constexpr std::int64_t kGaugeLanes = hn::MaxLanes(GaugeFloats());

// A chunk is read as this many interleaved streams. The hardware prefetcher tracks each page
// separately, so reading several pages at once keeps more cache lines in flight.
constexpr std::int64_t kStrands = 4;

// Two sums for each strand hide the latency of an addition, even on data from the L1 cache.
constexpr std::int64_t kGaugeSums = 2 * kStrands;
static_assert(kChunkGrain % (kGaugeSums * kGaugeLanes) == 0);

HWY_INLINE float sum_chunk(const float* from, std::int64_t length) {
  const GaugeFloats d;
  const std::int64_t strand_length = length / kStrands;
  hn::Vec<GaugeFloats> sums[kGaugeSums];
#pragma GCC unroll 8
  for (auto& sum : sums) sum = hn::Zero(d);
  for (const float* at = from; at < from + strand_length; at += 2 * kGaugeLanes) {
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < kGaugeSums; ++i)
      sums[i] = hn::Add(sums[i], hn::Load(d, at + i / 2 * strand_length + i % 2 * kGaugeLanes));
  }
  auto total = hn::Zero(d);
#pragma GCC unroll 8
  for (const auto& sum : sums) total = hn::Add(total, sum);
  return hn::GetLane(hn::SumOfLanes(d, total));
}

void sum_own_chunks(const ChunkSums& work, Range own) {
  for (std::int64_t pass = 0; pass < work.passes; ++pass) {
    for (std::int64_t chunk = own.begin; chunk < own.end; ++chunk)
      work.sums[chunk * work.passes + pass] =
          sum_chunk(work.from + chunk * work.length, work.length);
  }
}

void copy_floats(const float* from, float* to, std::int64_t count, bool past_cache) {
  const GaugeFloats d;
  if (past_cache) {
    for (std::int64_t i = 0; i < count; i += kGaugeLanes)
      hn::Stream(hn::Load(d, from + i), d, to + i);
    hwy::FlushStream();
  } else {
    for (std::int64_t i = 0; i < count; i += kGaugeLanes)
      hn::Store(hn::Load(d, from + i), d, to + i);
  }
}

void run_fma_part(const FmaChains& chains, std::int64_t part) {
  const GaugeFloats d;
  const auto factor = hn::Set(d, chains.factor);
  const auto addend = hn::Set(d, chains.addend);
  const std::int64_t end = (part + 1) * kFmaPartFloats;
  for (std::int64_t at = part * kFmaPartFloats; at < end; at += kFmaChains * kGaugeLanes) {
    hn::Vec<GaugeFloats> values[kFmaChains];
#pragma GCC unroll 12
    for (int i = 0; i < kFmaChains; ++i)
      values[i] = hn::Load(d, chains.from + at + i * kGaugeLanes);
#pragma GCC unroll 4
    for (int step = 0; step < chains.steps; ++step) {
#pragma GCC unroll 12
      for (auto& value : values) value = hn::MulAdd(value, factor, addend);
    }
#pragma GCC unroll 12
    for (int i = 0; i < kFmaChains; ++i) hn::Store(values[i], d, chains.to + at + i * kGaugeLanes);
  }
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(sum_own_chunks);
HWY_EXPORT(copy_floats);
HWY_EXPORT(run_fma_part);

void sum_chunks(const ChunkSums& work, int threads) {
  parallel(threads, [&](int part) {
    HWY_DYNAMIC_DISPATCH(sum_own_chunks)(work, share(work.chunks, 1, part, threads));
  });
}

void copy_chunks(const float* from, float* to, std::int64_t chunks, bool past_cache, int threads) {
  parallel(threads, [&](int part) {
    const Range own = share(chunks * kChunkFloats, kChunkFloats, part, threads);
    HWY_DYNAMIC_DISPATCH(copy_floats)(from + own.begin, to + own.begin, own.length(), past_cache);
  });
}

// Threads take parts as they become free. With fixed shares, the slowest core would set the time.
void run_fma_chains(const FmaChains& chains, int threads) {
  share_out(chains.parts, threads, [&](std::int64_t part) {
    HWY_DYNAMIC_DISPATCH(run_fma_part)(chains, part);
  });
}

void write_numbers(std::int32_t* numbers, int threads) {
  parallel(threads, [numbers](int part) { numbers[part] = part; });
}

}  // namespace bench::kernels::cpu
#endif
