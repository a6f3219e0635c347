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

// Updates a register tile of c, of `kRows` rows by `kVectors` vectors. The terms are summed before
// the old c is added, which keeps the long sums of the gradient accurate.
template <int kRows, int kVectors, class Floats>
HWY_NOINLINE void update_register_tile(const ResolvedUpdate& job, std::int64_t row,
                                       std::int64_t column) {
  const Floats d;
  constexpr int kLanes = hn::MaxLanes(Floats());
  const std::int64_t columns = job.columns;
  hn::Vec<Floats> sums[kRows * kVectors];
#pragma GCC unroll 16
  for (int i = 0; i < kRows * kVectors; ++i) sums[i] = hn::Zero(d);
  for (int t = 0; t < job.count; ++t) {
    const auto [first, per_row, per_depth, top, depth, strips] = job.products[t];
    const bool packed = kVectors == 2 && strips != nullptr;
    const float* a = first + row * per_row;
    const float* b = packed ? strips + column * depth : top + column;
    const std::int64_t b_stride = packed ? kVectors * kLanes : columns;
#pragma GCC unroll 2
    for (std::int64_t p = depth; p > 0; --p, a += per_depth, b += b_stride) {
      const hn::Vec<Floats> across[2] = {hn::LoadU(d, b),
                                         hn::LoadU(d, b + (kVectors - 1) * kLanes)};
#pragma GCC unroll 16
      for (int i = 0; i < kRows * kVectors; ++i) {
        sums[i] = hn::MulAdd(hn::Set(d, a[i / kVectors * per_row]), across[i % kVectors], sums[i]);
      }
    }
  }
  float* const c = job.c;
  const float* const gates = job.gates;
  const bool keep = job.keep;
  const Gate gate = job.gate;
#pragma GCC unroll 16
  for (int i = 0; i < kRows * kVectors; ++i) {
    const std::int64_t at = (row + i / kVectors) * columns + column + i % kVectors * kLanes;
    auto value = keep ? hn::Add(sums[i], hn::LoadU(d, c + at)) : sums[i];
    if (gate != Gate::none) {
      const auto y = hn::LoadU(d, gates + at);
      value = hn::Mul(value, gate == Gate::slope ? hn::NegMulAdd(y, y, y) : y);
    }
    hn::StoreU(value, d, c + at);
  }
}

// Updates as many strips of `kVectors` vectors' width as fit, starting at `column`. Returns the
// first column that is left over.
template <int kVectors, int kLanes>
std::int64_t update_strips(const ResolvedUpdate& job, std::int64_t column) {
  using Floats = hn::CappedTag<float, kLanes>;
  constexpr int kStrip = kVectors * hn::MaxLanes(Floats());
  for (; column + kStrip <= job.columns; column += kStrip) {
    std::int64_t row = 0;
    // Eight rows that are left are better taken as four and four than as six, one and one.
    for (; row + kMostRows <= job.rows && (kMostRows == 8 || row + 8 != job.rows); row += kMostRows)
      update_register_tile<kMostRows, kVectors, Floats>(job, row, column);
    for (; row + 4 <= job.rows; row += 4)
      update_register_tile<4, kVectors, Floats>(job, row, column);
    for (; row < job.rows; ++row) update_register_tile<1, kVectors, Floats>(job, row, column);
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
  update_strips<1, 1>(job, update_strips<1, 4>(job, update_strips<1, kWidest>(
                                                        job, update_strips<2, kWidest>(job, 0))));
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
