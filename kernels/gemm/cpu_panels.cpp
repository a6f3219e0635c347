// Multiplies rows by packed panels; cpu_panels.hpp gives the maths and the layout. A tile of c, of
// up to six rows by a panel's width, stays in registers, so the FMA rate bounds the speed. While a
// panel is in use, each tile prefetches its share of the next one. So b may come from memory.
#include "kernels/gemm/cpu_panels.hpp"

#include <algorithm>
#include <array>

#include "kernels/common/integer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gemm/cpu_panels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
constexpr std::int64_t kLanes = hn::MaxLanes(Floats());
constexpr int kMostVectors = kLanes == 16 || HWY_ARCH_ARM_A64 ? 4 : 2;  // For 32 or 16 registers.
constexpr std::int64_t kLine = 16;                                      // floats in a cache line

// A position on the way down a panel.
struct PanelWalk {
  const float* a;
  const float* b;
  const float* bias;
  float* c;
  std::int64_t c_stride;

  // Each step of depth prefetches at `ahead`, and moves that on by `pace` floats.
  const float* ahead;
  std::int64_t pace;
};

template <int kRows, int kVectors>
HWY_INLINE void add_outer_product(const float* a, std::int64_t a_stride, const float* b,
                                  hn::Vec<Floats> (&sums)[kRows * kVectors]) {
  const Floats d;
  hn::Vec<Floats> across[kVectors];
#pragma GCC unroll 4
  for (int j = 0; j < kVectors; ++j) across[j] = hn::LoadU(d, b + j * kLanes);
#pragma GCC unroll 6
  for (int i = 0; i < kRows; ++i) {
    const auto factor = hn::Set(d, a[i * a_stride]);
#pragma GCC unroll 4
    for (int j = 0; j < kVectors; ++j)
      sums[i * kVectors + j] = hn::MulAdd(factor, across[j], sums[i * kVectors + j]);
  }
}

template <int kSums, int kVectors>
HWY_INLINE void finish_tile(const PanelProduct& product, hn::Vec<Floats> (&sums)[kSums], float* c,
                            std::int64_t stride) {
  const Floats d;
  if (product.adds) {
#pragma GCC unroll 24
    for (int i = 0; i < kSums; ++i)
      sums[i] = hn::Add(sums[i], hn::LoadU(d, c + i / kVectors * stride + i % kVectors * kLanes));
  }
  if (product.lowest != -INFINITY) {
#pragma GCC unroll 24
    for (int i = 0; i < kSums; ++i) sums[i] = hn::Max(hn::Set(d, product.lowest), sums[i]);
  }
  if (product.highest != INFINITY) {
#pragma GCC unroll 24
    for (int i = 0; i < kSums; ++i) sums[i] = hn::Min(hn::Set(d, product.highest), sums[i]);
  }
#pragma GCC unroll 24
  for (int i = 0; i < kSums; ++i)
    hn::StoreU(sums[i], d, c + i / kVectors * stride + i % kVectors * kLanes);
}

// Computes `count` tiles, one below the other, and moves `walk` past them.
template <int kRows, int kVectors>
HWY_NOINLINE void multiply_tiles(const PanelProduct& product, PanelWalk& walk, std::int64_t count) {
  constexpr std::int64_t kWidth = kVectors * kLanes;
  constexpr int kSums = kRows * kVectors;
  const std::int64_t stride = product.a_stride;
  const std::int64_t pace = walk.pace;
  const float* const end = walk.b + product.depth * kWidth;
  const float* ahead = walk.ahead;
  for (; count > 0; --count) {
    hn::Vec<Floats> sums[kSums];
#pragma GCC unroll 24
    for (int i = 0; i < kSums; ++i) {
      const std::int64_t column = i % kVectors * kLanes;
      sums[i] = hn::LoadU(Floats(), walk.bias + column);
      if (column % kLine == 0) __builtin_prefetch(walk.c + i / kVectors * walk.c_stride + column);
    }
    const float* a = walk.a;
#pragma GCC unroll 4
    for (const float* b = walk.b; b != end; ++a, b += kWidth, ahead += pace) {
      __builtin_prefetch(ahead, 0, 2);
      add_outer_product<kRows, kVectors>(a, stride, b, sums);
    }
    finish_tile<kSums, kVectors>(product, sums, walk.c, walk.c_stride);
    walk.a += kRows * stride;
    walk.c += kRows * walk.c_stride;
  }
  walk.ahead = ahead;
}

template <int kVectors>
void multiply_tiles_of(std::int64_t rows, const PanelProduct& product, PanelWalk& walk,
                       std::int64_t count) {
  static constexpr std::array kKernels{multiply_tiles<1, kVectors>, multiply_tiles<2, kVectors>,
                                       multiply_tiles<3, kVectors>, multiply_tiles<4, kVectors>,
                                       multiply_tiles<5, kVectors>, multiply_tiles<6, kVectors>};
  if (count > 0) kKernels[rows - 1](product, walk, count);
}

// The tiles of a last panel that c does not fill are computed in a copy.
template <int kVectors>
void multiply_edge(const PanelProduct& product, PanelWalk walk, std::int64_t columns) {
  std::array<float, kWidestPanel> bias{};
  std::array<float, kPanelRows * kWidestPanel> copy{};
  float* c = walk.c;
  std::copy_n(walk.bias, columns, bias.begin());
  walk.bias = bias.data();
  walk.c_stride = kWidestPanel;
  for (std::int64_t first = 0; first < product.rows; first += kPanelRows) {
    const std::int64_t rows = std::min(kPanelRows, product.rows - first);
    for (std::int64_t i = 0; product.adds && i < rows; ++i)
      std::copy_n(c + (first + i) * product.c_stride, columns, &copy[i * kWidestPanel]);
    walk.c = copy.data();
    multiply_tiles_of<kVectors>(rows, product, walk, 1);
    for (std::int64_t i = 0; i < rows; ++i)
      std::copy_n(&copy[i * kWidestPanel], columns, c + (first + i) * product.c_stride);
  }
}

template <int kVectors>
void multiply_each_panel(const PanelProduct& product) {
  constexpr std::int64_t kWidth = kVectors * kLanes;
  static constexpr std::array<float, kWidth> kNoBias{};
  // The tiles are nearly equal, since a low one has too few sums to hide the latency of an FMA.
  const std::int64_t tiles = ceil_div(product.rows, kPanelRows);
  const std::int64_t low = product.rows / tiles;
  const std::int64_t higher_tiles = product.rows % tiles;
  const std::int64_t pace = ceil_div(kWidth, tiles);

  const float* panel = product.b;
  for (std::int64_t column = 0; column < product.columns; column += kWidth) {
    const std::int64_t left = product.columns - column;
    const float* next = left > kWidth ? panel + product.panel_stride : product.next_panel;
    const float* bias = product.bias != nullptr ? product.bias + column : kNoBias.data();
    PanelWalk walk{product.a, panel, bias, product.c + column, product.c_stride, next, pace};
    if (left < kWidth) return multiply_edge<kVectors>(product, walk, left);
    multiply_tiles_of<kVectors>(low + 1, product, walk, higher_tiles);
    multiply_tiles_of<kVectors>(low, product, walk, tiles - higher_tiles);
    panel = next;
  }
}

}  // namespace

std::vector<std::int64_t> target_panel_widths() {
  if (kMostVectors == 2) return {2 * kLanes};
  return {2 * kLanes, kMostVectors * kLanes};
}

void target_multiply_panels(const PanelProduct& product) {
  if (product.width == 2 * kLanes) return multiply_each_panel<2>(product);
  multiply_each_panel<kMostVectors>(product);
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(target_panel_widths);
HWY_EXPORT(target_multiply_panels);

std::vector<std::int64_t> panel_widths() { return HWY_DYNAMIC_DISPATCH(target_panel_widths)(); }

void multiply_panels(const PanelProduct& product) {
  HWY_DYNAMIC_DISPATCH(target_multiply_panels)(product);
}

}  // namespace bench::kernels::cpu
#endif
