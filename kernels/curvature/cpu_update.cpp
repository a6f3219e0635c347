// Applies one update of the Gauss-Newton product to matrices that are in the cache. schedule.hpp
// gives the maths and the layout. A tile of the result stays in registers through all the terms and
// the gate, so the FMA rate bounds the speed.
#include "kernels/curvature/cpu_update.hpp"

#include "kernels/curvature/passes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/curvature/cpu_update.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int kWidest = hn::MaxLanes(hn::CappedTag<float, 16>());

constexpr int kMostRows = kWidest == 16 || HWY_ARCH_ARM_A64 ? 8 : 6;  // For 32 or 16 registers.

// Adds the old c to a register tile's sums, applies the gate, and stores the result at `first`.
template <int kVectors, int kSums, class Floats>
HWY_INLINE void finish_register_tile(Floats d, const ResolvedUpdate& job, std::int64_t first,
                                     hn::Vec<Floats> (&sums)[kSums]) {
  const auto at = [columns = job.columns](int i) {
    return i / kVectors * columns + i % kVectors * static_cast<int>(hn::MaxLanes(Floats()));
  };
  float* const c = job.c + first;
  if (job.keep) {
#pragma GCC unroll 16
    for (int i = 0; i < kSums; ++i) sums[i] = hn::Add(sums[i], hn::LoadU(d, c + at(i)));
  }
  if (job.gate == Gate::slope) {
#pragma GCC unroll 16
    for (int i = 0; i < kSums; ++i) {
      const auto y = hn::LoadU(d, job.gates + first + at(i));
      sums[i] = hn::Mul(sums[i], hn::NegMulAdd(y, y, y));
    }
  } else if (job.gate == Gate::factor) {
#pragma GCC unroll 16
    for (int i = 0; i < kSums; ++i)
      sums[i] = hn::Mul(sums[i], hn::LoadU(d, job.gates + first + at(i)));
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSums; ++i) hn::StoreU(sums[i], d, c + at(i));
}

// Updates register tiles of c, of `kRows` rows by `kVectors` vectors, from `row` down to `end`. The
// terms are summed before the old c is added, which keeps the long sums of the gradient accurate.
template <int kRows, int kVectors, class Floats>
HWY_NOINLINE void update_register_tiles(const ResolvedUpdate& job, std::int64_t row,
                                        std::int64_t end, std::int64_t column) {
  const Floats d;
  constexpr int kLanes = hn::MaxLanes(Floats());
  for (; row < end; row += kRows) {
    hn::Vec<Floats> sums[kRows * kVectors];
#pragma GCC unroll 16
    for (int i = 0; i < kRows * kVectors; ++i) sums[i] = hn::Zero(d);
    for (int t = 0; t < job.count; ++t) {
      const auto& [first, per_row, per_depth, top, depth, strips] = job.products[t];
      const bool packed = kVectors == 2 && strips != nullptr;
      const float* a = first + row * per_row;
      const float* b = packed ? strips + column * depth : top + column;
      const std::int64_t b_stride = packed ? kVectors * kLanes : job.columns;
#pragma GCC unroll 2
      for (std::int64_t p = depth; p > 0; --p, a += per_depth, b += b_stride) {
        hn::Vec<Floats> across[kVectors];
#pragma GCC unroll 8
        for (int j = 0; j < kVectors; ++j) across[j] = hn::LoadU(d, b + j * kLanes);
#pragma GCC unroll 16
        for (int i = 0; i < kRows * kVectors; ++i) {
          sums[i] =
              hn::MulAdd(hn::Set(d, a[i / kVectors * per_row]), across[i % kVectors], sums[i]);
        }
      }
    }
    finish_register_tile<kVectors>(d, job, row * job.columns + column, sums);
  }
}

// Updates as many strips of `kVectors` vectors' width as fit, starting at `column`. Returns the
// first column that is left over.
template <int kVectors, int kLanes>
std::int64_t update_strips(const ResolvedUpdate& job, std::int64_t column) {
  using Floats = hn::CappedTag<float, kLanes>;
  constexpr int kStrip = kVectors * hn::MaxLanes(Floats());
  std::int64_t high_end = job.rows / kMostRows * kMostRows;
  // Eight rows are better taken as four and four than as six, one and one.
  if (kMostRows == 6 && high_end > 0 && job.rows - high_end == 2) high_end -= kMostRows;
  const std::int64_t low_end = job.rows - (job.rows - high_end) % 4;
  for (; column + kStrip <= job.columns; column += kStrip) {
    if (high_end > 0) update_register_tiles<kMostRows, kVectors, Floats>(job, 0, high_end, column);
    if (low_end > high_end)
      update_register_tiles<4, kVectors, Floats>(job, high_end, low_end, column);
    if (job.rows > low_end)
      update_register_tiles<1, kVectors, Floats>(job, low_end, job.rows, column);
  }
  return column;
}

// Updates a c that has one column, as for a layer of width 1. This vectorises along the depth.
void update_column(const ResolvedUpdate& job) {
  const hn::CappedTag<float, kWidest> d;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    auto sums = hn::Zero(d);
    float sum = 0;
    for (int t = 0; t < job.count; ++t) {
      const ResolvedUpdate::Product& term = job.products[t];
      const float* a = term.a + row * term.per_row;
      std::int64_t p = 0;
      for (; term.per_depth == 1 && p + kWidest <= term.depth; p += kWidest) {
        sums = hn::MulAdd(hn::LoadU(d, a + p), hn::LoadU(d, term.b + p), sums);
      }
      for (; p < term.depth; ++p) sum += a[p * term.per_depth] * term.b[p];
    }
    sum += hn::GetLane(hn::SumOfLanes(d, sums));
    if (job.keep) sum += job.c[row];
    job.c[row] = job.gate == Gate::none ? sum : gated(sum, job.gate, job.gates[row]);
  }
}

}  // namespace

void target_pack_strips(const float* b, std::int64_t depth, std::int64_t columns, float* strips) {
  const hn::CappedTag<float, kWidest> d;
  constexpr std::int64_t kStrip = 2 * kWidest;
  for (std::int64_t p = 0; p < depth; ++p, b += columns, strips += kStrip) {
    for (std::int64_t column = 0; column + kStrip <= columns; column += kStrip) {
      hn::StoreU(hn::LoadU(d, b + column), d, strips + column * depth);
      hn::StoreU(hn::LoadU(d, b + column + kWidest), d, strips + column * depth + kWidest);
    }
  }
}

void target_apply_update(const ResolvedUpdate& job) {
  if (job.columns == 1) return update_column(job);
  std::int64_t column = 0;
  // A single row needs this many vectors to hide the latency of an FMA.
  constexpr int kRowVectors = 8;
  for (; job.rows == 1 && column + kRowVectors * kWidest <= job.columns;
       column += kRowVectors * kWidest)
    update_register_tiles<1, kRowVectors, hn::CappedTag<float, kWidest>>(job, 0, 1, column);
  column = update_strips<2, kWidest>(job, column);
  column = update_strips<1, kWidest>(job, column);
  update_strips<1, 1>(job, update_strips<1, 4>(job, column));
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(target_apply_update);
HWY_EXPORT(target_pack_strips);

void apply_update(const ResolvedUpdate& job) { HWY_DYNAMIC_DISPATCH(target_apply_update)(job); }

void pack_strips(const float* b, std::int64_t depth, std::int64_t columns, float* strips) {
  HWY_DYNAMIC_DISPATCH(target_pack_strips)(b, depth, columns, strips);
}

}  // namespace bench::kernels::cpu
#endif
