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

struct PanelTile {
  const float* a;
  const float* b;
  const float* bias;
  float* c;
  std::int64_t c_stride;

  // For each cache line of a row of a, this many lines are prefetched from `ahead` on.
  const float* ahead;
  std::int64_t lines_ahead;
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

template <int kRows, int kVectors>
HWY_NOINLINE void multiply_tile(const PanelProduct& product, const PanelTile& tile) {
  constexpr std::int64_t kWidth = kVectors * kLanes;
  constexpr int kSums = kRows * kVectors;
  const Floats d;
  const auto c_at = [c = tile.c, stride = tile.c_stride](int sum) {
    return c + sum / kVectors * stride + sum % kVectors * kLanes;
  };
  hn::Vec<Floats> sums[kSums];
#pragma GCC unroll 24
  for (int i = 0; i < kSums; ++i) {
    sums[i] = hn::LoadU(d, tile.bias + i % kVectors * kLanes);
    if (i % kVectors * kLanes % kLine == 0) __builtin_prefetch(c_at(i), 1, 3);
  }

  const std::int64_t stride = product.a_stride;
  const float* a = tile.a;
  const float* b = tile.b;
  const float* ahead = tile.ahead;
  for (std::int64_t lines = product.depth / kLine; lines > 0; --lines) {
    for (std::int64_t i = 0; i < tile.lines_ahead; ++i, ahead += kLine)
      __builtin_prefetch(ahead, 0, 2);
#pragma GCC unroll 4
    for (std::int64_t p = 0; p < kLine; ++p, ++a, b += kWidth)
      add_outer_product<kRows, kVectors>(a, stride, b, sums);
  }
#pragma GCC unroll 1
  for (std::int64_t p = product.depth % kLine; p > 0; --p, ++a, b += kWidth)
    add_outer_product<kRows, kVectors>(a, stride, b, sums);

  if (product.adds) {
#pragma GCC unroll 24
    for (int i = 0; i < kSums; ++i) sums[i] = hn::Add(sums[i], hn::LoadU(d, c_at(i)));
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
  for (int i = 0; i < kSums; ++i) hn::StoreU(sums[i], d, c_at(i));
}

using TileKernel = void (*)(const PanelProduct&, const PanelTile&);

// A tile that is narrower than its panel is computed in a copy.
void multiply_edge(TileKernel kernel, const PanelProduct& product, PanelTile tile,
                   std::int64_t rows, std::int64_t columns) {
  std::array<float, kWidestPanel> bias{};
  std::array<float, kPanelRows * kWidestPanel> copy{};
  float* c = tile.c;
  std::copy_n(tile.bias, columns, bias.begin());
  for (std::int64_t i = 0; product.adds && i < rows; ++i)
    std::copy_n(c + i * product.c_stride, columns, &copy[i * kWidestPanel]);
  tile.bias = bias.data();
  tile.c = copy.data();
  tile.c_stride = kWidestPanel;
  kernel(product, tile);
  for (std::int64_t i = 0; i < rows; ++i)
    std::copy_n(&copy[i * kWidestPanel], columns, c + i * product.c_stride);
}

template <int kVectors>
void multiply_all_tiles(const PanelProduct& product) {
  constexpr std::int64_t kWidth = kVectors * kLanes;
  static constexpr std::array<float, kWidth> kNoBias{};
  static constexpr std::array<TileKernel, kPanelRows> kKernels{
      multiply_tile<1, kVectors>, multiply_tile<2, kVectors>, multiply_tile<3, kVectors>,
      multiply_tile<4, kVectors>, multiply_tile<5, kVectors>, multiply_tile<6, kVectors>};
  // The tiles are nearly equal, since a low one has too few sums to hide the latency of an FMA.
  const std::int64_t tiles = ceil_div(product.rows, kPanelRows);
  const std::int64_t low = product.rows / tiles;
  const std::int64_t higher_tiles = product.rows % tiles;
  const std::int64_t lines_ahead = ceil_div(kWidth, tiles);

  const float* panel = product.b;
  for (std::int64_t column = 0; column < product.columns; column += kWidth) {
    const std::int64_t left = product.columns - column;
    const float* next = left > kWidth ? panel + product.panel_stride : product.next_panel;
    const float* bias = product.bias != nullptr ? product.bias + column : kNoBias.data();
    PanelTile tile{product.a, panel, bias, product.c + column, product.c_stride, next, 0};
    std::int64_t lines_left = next != nullptr ? kWidth : 0;
    for (std::int64_t i = 0; i < tiles; ++i) {
      const std::int64_t rows = low + (i < higher_tiles ? 1 : 0);
      tile.lines_ahead = std::min(lines_ahead, lines_left);
      if (left >= kWidth) {
        kKernels[rows - 1](product, tile);
      } else {
        multiply_edge(kKernels[rows - 1], product, tile, rows, left);
      }
      tile.a += rows * product.a_stride;
      tile.c += rows * product.c_stride;
      tile.ahead += tile.lines_ahead * (product.depth / kLine * kLine);
      lines_left -= tile.lines_ahead;
    }
    panel = next;
  }
}

}  // namespace

std::vector<std::int64_t> target_panel_widths() {
  if (kMostVectors == 2) return {2 * kLanes};
  return {2 * kLanes, kMostVectors * kLanes};
}

void target_multiply_panels(const PanelProduct& product) {
  if (product.width == 2 * kLanes) return multiply_all_tiles<2>(product);
  multiply_all_tiles<kMostVectors>(product);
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
