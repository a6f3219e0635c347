// c = a * b in float32, blocked for the caches in the manner of GotoBLAS.
//
// Each thread owns a rectangle of c, so no thread waits for another. It packs a block of b into
// panels two vectors wide, which stay in the second-level cache, and a few rows of a, which stay in
// the first. The innermost loop holds a tile of c in registers and is bound by the FMA rate.
// Packing also ends the cache conflicts between rows that lie a power of two apart.
#include <algorithm>
#include <cstring>
#include <memory>

#include "kernels/cpu/gemm.hpp"
#include "kernels/cpu/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/gemm_packed.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#ifndef BENCH_GEMM_BLOCKS
#define BENCH_GEMM_BLOCKS
#include "bench/array.hpp"

namespace bench::kernels::cpu {
namespace {

constexpr std::int64_t kBlockRows = 48;
constexpr std::int64_t kBlockDepth = 256;
constexpr std::int64_t kLine = 16;  // floats in a cache line

// The part of the product in hand: rows and columns of c, and the stretch of k.
struct Block {
  Range rows;
  Range columns;
  Range depth;
};

std::int64_t length(Range range) { return range.end - range.begin; }

}  // namespace
}  // namespace bench::kernels::cpu
#endif

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
constexpr std::int64_t kLanes = hn::MaxLanes(Floats());
constexpr std::int64_t kColumns = 2 * kLanes;
constexpr int kRows = kLanes == 16 || HWY_ARCH_ARM_A64 ? 12 : 6;  // With 32 or 16 registers.

// to[j][i] = from[i][j] for a square of four.
HWY_INLINE void transpose4(const float* from, std::int64_t from_stride, float* to,
                           std::int64_t to_stride) {
  using Four = float __attribute__((vector_size(16)));
  Four in[4];
  for (int i = 0; i < 4; ++i) std::memcpy(&in[i], from + i * from_stride, sizeof(Four));
  const Four low01 = __builtin_shufflevector(in[0], in[1], 0, 4, 1, 5);
  const Four high01 = __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7);
  const Four low23 = __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5);
  const Four high23 = __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7);
  const Four out[4] = {__builtin_shufflevector(low01, low23, 0, 1, 4, 5),
                       __builtin_shufflevector(low01, low23, 2, 3, 6, 7),
                       __builtin_shufflevector(high01, high23, 0, 1, 4, 5),
                       __builtin_shufflevector(high01, high23, 2, 3, 6, 7)};
  for (int j = 0; j < 4; ++j) std::memcpy(to + j * to_stride, &out[j], sizeof(Four));
}

// Packs rows of `from`, `width` wide, into panels of [depth][kWidth], padded with zeros.
template <std::int64_t kWidth>
void pack_panels(const float* from, std::int64_t stride, std::int64_t width, std::int64_t depth,
                 float* panels) {
  constexpr std::int64_t kRowsAhead = 8;
  const std::int64_t whole = width / kWidth * kWidth;
  for (std::int64_t p = 0; p < depth; ++p) {
    const float* row = from + p * stride;
    if (p + kRowsAhead < depth) {
      for (std::int64_t j = 0; j < width; j += kLine) hwy::Prefetch(row + kRowsAhead * stride + j);
    }
    for (std::int64_t j = 0; j < whole; j += kWidth) {
      std::memcpy(panels + j * depth + p * kWidth, row + j, kWidth * sizeof(float));
    }
    if (whole == width) continue;
    float* last = panels + whole * depth + p * kWidth;
    for (std::int64_t j = 0; j < kWidth; ++j) last[j] = whole + j < width ? row[whole + j] : 0;
  }
}

// The same panels, from an operand that is stored as [width][depth].
template <std::int64_t kWidth>
void pack_transposed(const float* from, std::int64_t stride, std::int64_t width, std::int64_t depth,
                     float* panels) {
  const auto column = [&](std::int64_t j) {
    return panels + j / kWidth * kWidth * depth + j % kWidth;
  };
  const std::int64_t square_width = kWidth % 4 == 0 ? width / 4 * 4 : 0;
  const std::int64_t square_depth = depth / 4 * 4;
  for (std::int64_t j = 0; j < square_width; j += 4) {
    const std::int64_t ahead = std::min(j + 8, width - 4);
    for (std::int64_t p = 0; p < square_depth; p += 4) {
      hwy::Prefetch(from + (ahead + p / 4 % 4) * stride + p);
      transpose4(from + j * stride + p, stride, column(j) + p * kWidth, kWidth);
    }
  }
  for (std::int64_t j = 0; j < round_up(width, kWidth); ++j) {
    for (std::int64_t p = j < square_width ? square_depth : 0; p < depth; ++p) {
      column(j)[p * kWidth] = j < width ? from[j * stride + p] : 0;
    }
  }
}

// `across` is the operand's rows of c or columns of c; `depth_major` says that k is its slow axis.
template <std::int64_t kWidth>
void pack(const float* operand, std::int64_t stride, bool depth_major, Range across, Range depth,
          float* panels) {
  if (depth_major) {
    pack_panels<kWidth>(operand + depth.begin * stride + across.begin, stride, length(across),
                        length(depth), panels);
  } else {
    pack_transposed<kWidth>(operand + across.begin * stride + depth.begin, stride, length(across),
                            length(depth), panels);
  }
}

// Multiplies the first `kUsed` rows of a panel of a by a panel of b, into the corner `tile` of c.
template <int kUsed>
HWY_NOINLINE void multiply_tile(const float* a, const float* b, const Gemm& gemm,
                                const Block& tile) {
  constexpr std::int64_t kAhead = 16 * kColumns;
  const Floats d;
  float* c = gemm.c + tile.rows.begin * gemm.n + tile.columns.begin;
  const std::int64_t rows = length(tile.rows);
  const std::int64_t columns = length(tile.columns);
  for (std::int64_t i = 0; i < rows; ++i) {
    __builtin_prefetch(c + i * gemm.n, 1, 2);
    __builtin_prefetch(c + i * gemm.n + columns - 1, 1, 2);
  }

  hn::Vec<Floats> sums[kUsed][2];
#pragma GCC unroll 12
  for (int i = 0; i < kUsed; ++i) sums[i][0] = sums[i][1] = hn::Zero(d);
#pragma GCC unroll 4
  for (std::int64_t p = length(tile.depth); p > 0; --p, a += kRows, b += kColumns) {
    for (std::int64_t j = 0; j < kColumns; j += kLine) hwy::Prefetch(b + kAhead + j);
    const auto left = hn::Load(d, b);
    const auto right = hn::Load(d, b + kLanes);
#pragma GCC unroll 12
    for (int i = 0; i < kUsed; ++i) {
      const auto factor = hn::Set(d, a[i]);
      sums[i][0] = hn::MulAdd(factor, left, sums[i][0]);
      sums[i][1] = hn::MulAdd(factor, right, sums[i][1]);
    }
  }

  const bool first = tile.depth.begin == 0;
  const bool whole = rows == kUsed && columns == kColumns;
  HWY_ALIGN float edge[kUsed * kColumns];
  float* to = whole ? c : edge;
  const std::int64_t stride = whole ? gemm.n : kColumns;
#pragma GCC unroll 12
  for (int i = 0; i < kUsed; ++i, to += stride) {
    if (whole && !first) {
      sums[i][0] = hn::Add(sums[i][0], hn::LoadU(d, to));
      sums[i][1] = hn::Add(sums[i][1], hn::LoadU(d, to + kLanes));
    }
    hn::StoreU(sums[i][0], d, to);
    hn::StoreU(sums[i][1], d, to + kLanes);
  }
  if (whole) return;
  for (std::int64_t i = 0; i < rows; ++i, c += gemm.n) {
    for (std::int64_t j = 0; j < columns; ++j) c[j] = edge[i * kColumns + j] + (first ? 0 : c[j]);
  }
}

void multiply_block(const float* a, const float* b, const Gemm& gemm, const Block& block) {
  const std::int64_t depth = length(block.depth);
  for (std::int64_t i = block.rows.begin; i < block.rows.end; i += kRows, a += kRows * depth) {
    const Range rows{i, std::min(i + kRows, block.rows.end)};
    auto* multiply = &multiply_tile<kRows>;
    if (length(rows) <= kRows * 2 / 3) multiply = &multiply_tile<kRows * 2 / 3>;
    if (length(rows) <= kRows / 3) multiply = &multiply_tile<kRows / 3>;
    for (std::int64_t j = block.columns.begin; j < block.columns.end; j += kColumns) {
      multiply(a, b + (j - block.columns.begin) * depth, gemm,
               {rows, {j, std::min(j + kColumns, block.columns.end)}, block.depth});
    }
  }
}

void multiply_rectangle(const Gemm& gemm, Range rows, Range columns, std::int64_t block_columns,
                        float* workspace) {
  float* b = workspace;
  float* a = workspace + kBlockDepth * block_columns;
  for (std::int64_t j = columns.begin; j < columns.end; j += block_columns) {
    for (std::int64_t p = 0; p < gemm.k; p += kBlockDepth) {
      Block block{{},
                  {j, std::min(j + block_columns, columns.end)},
                  {p, std::min(p + kBlockDepth, gemm.k)}};
      pack<kColumns>(gemm.b, gemm.ldb(), !gemm.transposed_b, block.columns, block.depth, b);
      for (std::int64_t i = rows.begin; i < rows.end; i += kBlockRows) {
        block.rows = {i, std::min(i + kBlockRows, rows.end)};
        pack<kRows>(gemm.a, gemm.lda(), gemm.transposed_a, block.rows, block.depth, a);
        multiply_block(a, b, gemm, block);
      }
    }
  }
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {
namespace {

constexpr std::int64_t kRowGrain = 4;
constexpr std::int64_t kColumnGrain = 32;
constexpr double kLeastFmasPerThread = 1 << 18;

struct Grid {
  int down;
  int across;
};

// The grid of threads whose largest rectangle is done soonest, counting the packing of an element
// as 32 multiply-adds.
Grid choose_grid(const Gemm& gemm, int threads) {
  Grid best{1, 1};
  std::int64_t least = INT64_MAX;
  for (int across = 1; across <= threads; ++across) {
    const int down = threads / across;
    const std::int64_t rows = round_up(ceil_div(gemm.m, down), kRowGrain);
    const std::int64_t columns = round_up(ceil_div(gemm.n, across), kColumnGrain);
    if (const std::int64_t cost = rows * columns + 32 * (rows + columns); cost < least) {
      least = cost;
      best = {down, across};
    }
  }
  return best;
}

}  // namespace

HWY_EXPORT(multiply_rectangle);

GemmPlans packed_gemm_plans(const Gemm& gemm, int threads) {
  constexpr std::int64_t kWidestBlock = 512;
  constexpr std::int64_t kWorkspace = kBlockDepth * (kWidestBlock + kBlockRows);
  const double fmas = static_cast<double>(gemm.m * gemm.n) * static_cast<double>(gemm.k);
  const Grid grid = choose_grid(gemm, threads_for(fmas, kLeastFmasPerThread, threads));
  const int parts = grid.down * grid.across;
  // At least a huge page: small pages land unevenly on the sets of the second-level cache.
  const auto workspace =
      std::make_shared<Array>(DType::float32, Shape{std::max(parts, 4), kWorkspace});

  GemmPlans plans;
  for (std::int64_t block_columns = 128; block_columns <= kWidestBlock; block_columns *= 2) {
    const auto run = [=] {
      parallel(parts, [&](int part) {
        const Range rows = share(gemm.m, kRowGrain, part / grid.across, grid.down);
        const Range columns = share(gemm.n, kColumnGrain, part % grid.across, grid.across);
        float* own = workspace->data<float>() + part * kWorkspace;
        HWY_DYNAMIC_DISPATCH(multiply_rectangle)(gemm, rows, columns, block_columns, own);
      });
    };
    plans.push_back({"packed " + std::to_string(block_columns), Arithmetic::fp32, run});
    if (block_columns * grid.across >= gemm.n) break;
  }
  return plans;
}

}  // namespace bench::kernels::cpu
#endif
