// Computes c = a * b in float32 (see gemm.hpp), in the blocks of cpu_blocks.hpp. A thread packs its
// block of b into the panels of cpu_panels.hpp, and multiplies a few rows of a at a time by them.
// Those rows are read where they are, unless a is transposed. The FMA rate bounds the speed.
#include "kernels/gemm/cpu_blocks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/common/cpu_transpose.hpp"
#include "kernels/gemm/cpu.hpp"
#include "kernels/gemm/cpu_panels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gemm/cpu_blocks.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
constexpr std::int64_t kLanes = hn::MaxLanes(Floats());
constexpr std::int64_t kLine = 16;  // floats in a cache line

HWY_INLINE void copy_floats(const float* from, std::int64_t count, float* to) {
  std::int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes)
    hn::StoreU(hn::LoadU(Floats(), from + i), Floats(), to + i);
  for (; i < count; ++i) to[i] = from[i];
}

// Transposes sixteen rows at a time, and meanwhile prefetches the next sixteen.
void transpose_ahead(const float* from, std::int64_t from_stride, std::int64_t rows,
                     std::int64_t columns, float* to, std::int64_t to_stride) {
  for (std::int64_t i = 0; i < rows; i += kLine) {
    for (std::int64_t j = 0; j < columns; j += kLine) {
      for (std::int64_t ahead = i + kLine; ahead < std::min(i + 2 * kLine, rows); ++ahead)
        __builtin_prefetch(from + ahead * from_stride + j, 0, 2);
      transpose(from + i * from_stride + j, from_stride, std::min(kLine, rows - i),
                std::min(kLine, columns - j), to + j * to_stride + i, to_stride);
    }
  }
}

void pack_block_of_b(const Gemm& gemm, const Block& block, const PanelProduct& product, float* to) {
  constexpr std::int64_t kRowsAtOnce = 8;
  const std::int64_t width = product.width;
  const Range columns{0, product.columns};
  const std::int64_t panels = columns.pieces(width);
  if (product.columns % width != 0)
    std::fill_n(to + (panels - 1) * product.panel_stride, product.depth * width, 0);
  if (gemm.transposed_b) {
    const float* from = gemm.b + block.columns.begin * gemm.k + block.depth.begin;
    for (std::int64_t j = 0; j < panels; ++j) {
      transpose_ahead(from + j * width * gemm.k, gemm.k, columns.piece(width, j).length(),
                      product.depth, to + j * product.panel_stride, width);
    }
    return;
  }
  const float* from = gemm.b + block.depth.begin * gemm.n + block.columns.begin;
  for (std::int64_t first = 0; first < product.depth; first += kRowsAtOnce) {
    for (std::int64_t j = 0; j < panels; ++j) {
      const std::int64_t count = columns.piece(width, j).length();
      for (std::int64_t p = first; p < std::min(first + kRowsAtOnce, product.depth); ++p) {
        const float* row = from + p * gemm.n + j * width;
        for (std::int64_t i = 0; p + kRowsAtOnce < product.depth && i < count; i += kLine)
          __builtin_prefetch(row + kRowsAtOnce * gemm.n + i, 0, 2);
        copy_floats(row, count, to + j * product.panel_stride + p * width);
      }
    }
  }
}

}  // namespace

void multiply_block_by_panels(const Gemm& gemm, const Block& block, std::int64_t width,
                              float* buffer) {
  constexpr std::int64_t kRowsAtOnce = 8 * kPanelRows;
  const std::int64_t depth = block.depth.length();
  PanelProduct product{nullptr, gemm.k, buffer, depth * width + kLine,  width,
                       nullptr, gemm.n, 0,      block.columns.length(), depth};
  product.adds = block.depth.begin > 0;
  pack_block_of_b(gemm, block, product, buffer);
  float* copy = buffer + block.columns.pieces(width) * product.panel_stride;
  for (std::int64_t i = 0; i < block.rows.pieces(kRowsAtOnce); ++i) {
    const Range rows = block.rows.piece(kRowsAtOnce, i);
    product.rows = rows.length();
    product.c = gemm.c + rows.begin * gemm.n + block.columns.begin;
    if (gemm.transposed_a) {
      product.a = copy;
      product.a_stride = depth + kLine;
      transpose_ahead(gemm.a + block.depth.begin * gemm.m + rows.begin, gemm.m, depth,
                      rows.length(), copy, product.a_stride);
    } else {
      product.a = gemm.a + rows.begin * gemm.k + block.depth.begin;
    }
    multiply_panels(product);
  }
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(multiply_block_by_panels);

std::int64_t block_workspace_bytes(int threads) {
  return threads * kBlockBufferFloats * bytes_of(Element::float32);
}

GemmPlans block_gemm_plans(const Gemm& gemm, void* workspace, int threads) {
  const double multiply_adds = static_cast<double>(gemm.m * gemm.n) * static_cast<double>(gemm.k);
  const int used = threads_for(multiply_adds, 1 << 19, threads);
  const std::int64_t width = panel_widths().back();
  const auto kernel = [width](const Gemm& at, const Block& block, float* buffer) {
    HWY_DYNAMIC_DISPATCH(multiply_block_by_panels)(at, block, width, buffer);
  };
  const Grid whole{{gemm.m, 1}, {gemm.n, width}};
  GemmPlans plans;
  for (const BlockLimits limits :
       {BlockLimits{2048, 512, 512}, {1024, 256, 512}, {128, 256, 1024}}) {
    plans.push_back({fmt::format("blocks {}x{}x{}", limits.rows, limits.columns, limits.depth),
                     Arithmetic::fp32, run_in_blocks(whole, limits, kernel, workspace, used)});
  }
  return plans;
}

}  // namespace bench::kernels::cpu
#endif
