// Computes c = a * b in float32 on row-major matrices (see gemm.hpp), blocked for the caches in the
// manner of GotoBLAS.
//
// The threads first pack both operands into panels. A panel is a few rows of a, or columns of b
// that are two vectors wide. Packing also removes the cache conflicts between rows whose stride is
// a power of two. Each thread then works down a vertical strip of c, whose part of b stays in its
// L2 cache. When its own strip is done it helps with the others, so that a slow or shared core does
// not delay the result. The microkernel keeps a tile of c in registers, and is bound by the FMA
// rate.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/common/cpu_transpose.hpp"
#include "kernels/gemm/cpu.hpp"
#include "kernels/gemm/cpu_blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gemm/cpu_packed.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#ifndef BENCH_GEMM_BLOCKS
#define BENCH_GEMM_BLOCKS

namespace bench::kernels::cpu {
namespace {

constexpr std::int64_t kBlockDepth = 256;
constexpr std::int64_t kPanelMultiple = 96;  // A whole number of panels on every target.
constexpr std::int64_t kLine = 16;           // floats in a cache line

// One operand's part of a block, packed as [piece of depth][panel][depth][panel width]. `across` is
// a range of a's rows or of b's columns.
struct Packed {
  float* data;
  Range across;
  Range depth;

  [[nodiscard]] float* at(Range some_across, Range some_depth) const {
    return data + (some_depth.begin - depth.begin) * round_up(across.length(), kPanelMultiple) +
           (some_across.begin - across.begin) * some_depth.length();
  }
};

}  // namespace
}  // namespace bench::kernels::cpu
#endif

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
constexpr std::int64_t kLanes = hn::MaxLanes(Floats());
constexpr std::int64_t kColumns = 2 * kLanes;
constexpr int kRows = kLanes == 16 || HWY_ARCH_ARM_A64 ? 12 : 6;  // For 32 or 16 registers.

// Packs an operand that is stored as [depth][width] into panels of [depth][kWidth]. The last panel
// is padded with zeros.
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

// Packs the same panels from an operand that is stored as [width][depth].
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

// `depth_major` means that the operand is stored with k as its outer dimension.
template <std::int64_t kWidth>
void pack(const float* operand, std::int64_t stride, bool depth_major, Range across, Range depth,
          const Packed& packed) {
  if (depth_major) {
    pack_panels<kWidth>(operand + depth.begin * stride + across.begin, stride, across.length(),
                        depth.length(), packed.at(across, depth));
  } else {
    pack_transposed<kWidth>(operand + across.begin * stride + depth.begin, stride, across.length(),
                            depth.length(), packed.at(across, depth));
  }
}

void pack_a(const Gemm& gemm, Range rows, Range depth, const Packed& a) {
  pack<kRows>(gemm.a, gemm.lda(), gemm.transposed_a, rows, depth, a);
}

void pack_b(const Gemm& gemm, Range columns, Range depth, const Packed& b) {
  pack<kColumns>(gemm.b, gemm.ldb(), !gemm.transposed_b, columns, depth, b);
}

// The microkernel. It multiplies the first `kUsed` rows of a panel of a by a panel of b, and
// accumulates into the part of c that `tile` gives. With `kFetchA` it also prefetches the next
// panel of a.
template <int kUsed, bool kFetchA = false>
HWY_NOINLINE void multiply_tile(const float* a, const float* b, const Gemm& gemm,
                                const Block& tile) {
  constexpr std::int64_t kAhead = 16 * kColumns;
  const Floats d;
  float* c = gemm.c + tile.rows.begin * gemm.n + tile.columns.begin;
  const std::int64_t rows = tile.rows.length();
  const std::int64_t columns = tile.columns.length();
  for (std::int64_t i = 0; i < rows; ++i) {
    __builtin_prefetch(c + i * gemm.n, 1, 2);
    __builtin_prefetch(c + i * gemm.n + columns - 1, 1, 2);
  }

  hn::Vec<Floats> sums[kUsed][2];
#pragma GCC unroll 12
  for (int i = 0; i < kUsed; ++i) sums[i][0] = sums[i][1] = hn::Zero(d);
#pragma GCC unroll 4
  for (std::int64_t p = tile.depth.length(); p > 0; --p, a += kRows, b += kColumns) {
    for (std::int64_t j = 0; j < kColumns; j += kLine) hwy::Prefetch(b + kAhead + j);
    if constexpr (kFetchA) __builtin_prefetch(a + kRows * kBlockDepth, 0, 2);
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

void multiply_block(const Gemm& gemm, const Block& block, const Packed& a, const Packed& b) {
  for (std::int64_t p = 0; p < block.depth.pieces(kBlockDepth); ++p) {
    const Range depth = block.depth.piece(kBlockDepth, p);
    for (std::int64_t i = 0; i < block.rows.pieces(kRows); ++i) {
      const Range rows = block.rows.piece(kRows, i);
      for (std::int64_t j = 0; j < block.columns.pieces(kColumns); ++j) {
        const Range columns = block.columns.piece(kColumns, j);
        auto* multiply = j == 0 ? &multiply_tile<kRows, true> : &multiply_tile<kRows>;
        if (rows.length() <= kRows * 2 / 3) multiply = &multiply_tile<kRows * 2 / 3>;
        if (rows.length() <= kRows / 3) multiply = &multiply_tile<kRows / 3>;
        multiply(a.at(rows, depth), b.at(columns, depth), gemm, {rows, columns, depth});
      }
    }
  }
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(pack_a);
HWY_EXPORT(pack_b);
HWY_EXPORT(multiply_block);

namespace {

// The largest part of an operand that is packed at once, which limits the size of the workspace.
constexpr std::int64_t kMostAcross = 22 * kPanelMultiple;
constexpr std::int64_t kMostDepth = 4 * kBlockDepth;

constexpr std::int64_t kRowsPerTask = 24;
constexpr double kLeastFmasPerThread = 1 << 19;

void pack_both(const Gemm& gemm, const Packed& a, const Packed& b, int threads) {
  const std::int64_t depths = a.depth.pieces(kBlockDepth);
  const std::int64_t of_a = a.across.pieces(kPanelMultiple);
  share_out((of_a + b.across.pieces(kPanelMultiple)) * depths, threads, [&](std::int64_t task) {
    const Range depth = a.depth.piece(kBlockDepth, task % depths);
    if (const std::int64_t i = task / depths; i < of_a) {
      HWY_DYNAMIC_DISPATCH(pack_a)(gemm, a.across.piece(kPanelMultiple, i), depth, a);
    } else {
      HWY_DYNAMIC_DISPATCH(pack_b)(gemm, b.across.piece(kPanelMultiple, i - of_a), depth, b);
    }
  });
}

void multiply_strips(const Gemm& gemm, const Packed& a, const Packed& b, std::int64_t strip_columns,
                     int threads) {
  struct alignas(64) Strip {
    std::atomic<std::int64_t> tasks_taken{0};
  };
  std::vector<Strip> strips(b.across.pieces(strip_columns));
  const std::int64_t count = std::ssize(strips);
  parallel(threads, [&](int thread) {
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t strip = (thread * count / threads + i) % count;
      std::atomic<std::int64_t>& taken = strips[strip].tasks_taken;
      for (auto task = taken++; task < a.across.pieces(kRowsPerTask); task = taken++) {
        const Block block{a.across.piece(kRowsPerTask, task), b.across.piece(strip_columns, strip),
                          a.depth};
        HWY_DYNAMIC_DISPATCH(multiply_block)(gemm, block, a, b);
      }
    }
  });
}

// Returns the size of a packed operand in floats, with padding at the end for the prefetches to
// point into.
std::int64_t packed_size(std::int64_t across, std::int64_t depth) {
  return round_up(std::min(across, kMostAcross), kPanelMultiple) * std::min(depth, kMostDepth) +
         kLine * kBlockDepth;
}

void multiply(const Gemm& gemm, std::int64_t strip_columns, int threads, float* workspace) {
  const Block all{{0, gemm.m}, {0, gemm.n}, {0, gemm.k}};
  for (std::int64_t i = 0; i < all.rows.pieces(kMostAcross); ++i) {
    for (std::int64_t j = 0; j < all.columns.pieces(kMostAcross); ++j) {
      for (std::int64_t p = 0; p < all.depth.pieces(kMostDepth); ++p) {
        const Packed a{workspace, all.rows.piece(kMostAcross, i), all.depth.piece(kMostDepth, p)};
        const Packed b{workspace + packed_size(gemm.m, gemm.k), all.columns.piece(kMostAcross, j),
                       a.depth};
        pack_both(gemm, a, b, threads);
        multiply_strips(gemm, a, b, strip_columns, threads);
      }
    }
  }
}

}  // namespace

std::int64_t packed_workspace_bytes(const Gemm& gemm) {
  return (packed_size(gemm.m, gemm.k) + packed_size(gemm.n, gemm.k)) * std::int64_t{sizeof(float)};
}

GemmPlans packed_gemm_plans(const Gemm& gemm, void* workspace, int threads) {
  const std::int64_t fmas_at_once =
      std::min(gemm.m, kMostAcross) * std::min(gemm.n, kMostAcross) * std::min(gemm.k, kMostDepth);
  const int used = threads_for(static_cast<double>(fmas_at_once), kLeastFmasPerThread, threads);
  GemmPlans plans;
  for (const std::int64_t strip_columns : {64, 128, 256}) {
    plans.push_back(
        {"packed " + std::to_string(strip_columns), Arithmetic::fp32, [=](const Gemm& at) {
           multiply(at, strip_columns, used, static_cast<float*>(workspace));
         }});
    if (strip_columns >= gemm.n) break;
  }
  return plans;
}

}  // namespace bench::kernels::cpu
#endif
