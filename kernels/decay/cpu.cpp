// For each step t, state[i] = state[i] * lambda[i mod cells] + input[t]. The state is a flat
// float32 array, and lambda repeats along it.
//
// The tuned kernel holds a tile of twelve vectors in registers through all the steps of a pass (the
// steps between two observations). Twelve independent dependency chains hide the latency of two FMA
// units. So the FMA rate bounds a long pass, and a short one is bound by the bandwidth of the cache
// or memory that holds the state.
#include "kernels/decay/cpu.hpp"

#include <algorithm>
#include <array>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/common/cpu_subnormals.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/decay/cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
constexpr std::int64_t kLanes = hn::MaxLanes(Floats());
constexpr std::int64_t kChains = 12;
constexpr std::int64_t kTile = kChains * kLanes;

HWY_INLINE void advance_tile(float* state, const float* lambda, const float* input,
                             std::int64_t steps) {
  const Floats d;
  hn::Vec<Floats> values[kChains];
  hn::Vec<Floats> factors[kChains];
#pragma GCC unroll 12
  for (std::int64_t i = 0; i < kChains; ++i) {
    values[i] = hn::LoadU(d, state + i * kLanes);
    factors[i] = hn::LoadU(d, lambda + i * kLanes);
  }
#pragma GCC unroll 2
  for (std::int64_t t = 0; t < steps; ++t) {
    const auto drive = hn::Set(d, input[t]);
#pragma GCC unroll 12
    for (std::int64_t i = 0; i < kChains; ++i) values[i] = hn::MulAdd(values[i], factors[i], drive);
  }
#pragma GCC unroll 12
  for (std::int64_t i = 0; i < kChains; ++i) hn::StoreU(values[i], d, state + i * kLanes);
}

// Provides a tile's lambda values as one contiguous array. For a tile that wraps around from the
// end of lambda to its start, they come from a copy in `seam_`.
class Factors {
 public:
  explicit Factors(const Decay& decay) : lambda_(decay.lambda), last_whole_(decay.cells - kTile) {
    std::int64_t cell = std::max<std::int64_t>(last_whole_, 0);
    for (std::int64_t filled = 0; filled < 2 * kTile; cell = 0) {
      const std::int64_t count = std::min(decay.cells - cell, 2 * kTile - filled);
      std::copy_n(lambda_ + cell, count, seam_.data() + filled);
      filled += count;
    }
  }

  [[nodiscard]] const float* from(std::int64_t cell) const {
    if (cell <= last_whole_) return lambda_ + cell;
    return seam_.data() + cell - std::max<std::int64_t>(last_whole_, 0);
  }

 private:
  const float* lambda_;
  std::int64_t last_whole_;
  std::array<float, 2 * kTile> seam_{};
};

void advance_range(const Decay& decay, const Factors& factors, Range range) {
  // This is far enough ahead to cross page boundaries, at which the hardware prefetcher stops.
  constexpr std::int64_t kPrefetchAhead = 1024;
  const std::int64_t cell_stride = kTile % decay.cells;
  std::int64_t cell = range.begin % decay.cells;
  std::int64_t at = range.begin;
  for (; at + kTile <= range.end; at += kTile) {
    if (at + kPrefetchAhead + kTile <= range.end) {
      for (std::int64_t i = 0; i < kTile; i += 16) {
        hwy::Prefetch(decay.state + at + kPrefetchAhead + i);
      }
    }
    advance_tile(decay.state + at, factors.from(cell), decay.input, decay.steps);
    cell += cell_stride;
    if (cell >= decay.cells) cell -= decay.cells;
  }
  if (at < range.end) {
    std::array<float, kTile> padded{};
    std::copy(decay.state + at, decay.state + range.end, padded.begin());
    advance_tile(padded.data(), factors.from(cell), decay.input, decay.steps);
    std::copy_n(padded.begin(), range.end - at, decay.state + at);
  }
}

// Going backwards reverses the order of the blocks. Within a block, addresses still increase.
void advance_share(const Decay& decay, int part, int parts) {
  constexpr std::int64_t kBlock = 49152;
  const Factors factors(decay);
  const Range own = share(decay.elements, kTile, part, parts);
  const std::int64_t blocks = own.pieces(kBlock);
  for (std::int64_t i = 0; i < blocks; ++i) {
    advance_range(decay, factors, own.piece(kBlock, decay.backwards ? blocks - 1 - i : i));
  }
}

// The baseline's two passes. The compiler vectorises them for each Highway target.
void multiply_pass(const Decay& decay, Range range) {
  for (std::int64_t at = range.begin; at < range.end;) {
    const std::int64_t cell = at % decay.cells;
    const std::int64_t count = std::min(decay.cells - cell, range.end - at);
    for (std::int64_t i = 0; i < count; ++i) decay.state[at + i] *= decay.lambda[cell + i];
    at += count;
  }
}

void add_pass(float* state, float drive, Range range) {
  for (std::int64_t i = range.begin; i < range.end; ++i) state[i] += drive;
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {
namespace {

// The least work that is worth a thread, in elements per pass. Less than this is finished before a
// second thread has started.
constexpr double kLeastPerThread = 16384;
constexpr std::int64_t kShortestBalanced = 256;

}  // namespace

HWY_EXPORT(advance_share);
HWY_EXPORT(multiply_pass);
HWY_EXPORT(add_pass);

void decay_baseline(const Decay& decay, int threads) {
  const int parts = threads_for(static_cast<double>(decay.elements), kLeastPerThread, threads);
  const auto pass = [&](const auto& operation) {
    parallel(parts, [&](int part) {
      const FlushSubnormals flush;
      operation(share(decay.elements, 16, part, parts));
    });
  };
  for (std::int64_t t = 0; t < decay.steps; ++t) {
    pass([&](Range own) { HWY_DYNAMIC_DISPATCH(multiply_pass)(decay, own); });
    pass([&](Range own) { HWY_DYNAMIC_DISPATCH(add_pass)(decay.state, decay.input[t], own); });
  }
}

void decay_tuned(const Decay& decay, int threads) {
  // Loading and storing an element takes as long as about eight steps on it.
  const double work =
      static_cast<double>(decay.elements) * static_cast<double>(decay.steps + 8) / 8;
  const int used = threads_for(work, kLeastPerThread, threads);
  // In a short pass each thread always gets the same part of the state, which is then still in its
  // cache. A long pass is cut into more parts, which threads take as they become free, so that a
  // slow or shared core does not delay the others.
  const bool is_long = decay.steps >= kShortestBalanced;
  const int parts = is_long ? threads_for(work, 16 * kLeastPerThread, 32 * used) : 0;
  const auto advance = [&](std::int64_t part) {
    const FlushSubnormals flush;
    HWY_DYNAMIC_DISPATCH(advance_share)(decay, static_cast<int>(part), std::max(parts, used));
  };
  parts > used ? share_out(parts, used, advance) : parallel(used, advance);
}

}  // namespace bench::kernels::cpu
#endif
