// Computes c = a * b for float32 matrices (see gemm.hpp) on AMX, as three products in bfloat16:
//   high(a) * high(b) + high(a) * low(b) + low(a) * high(b)
// The high part is the value rounded to bfloat16, and the low part is the rest, also rounded. The
// two keep 16 bits and float32's range, so nothing is scaled, and the error is about 4e-6.
//
// cpu_amx.hpp gives the packed layout. A thread splits a block of b, which stays in its L2 cache,
// and then splits and multiplies 32 rows of a at a time. The tiles multiply faster than the caches
// deliver, so splitting and the bandwidth of the L2 cache bound the speed.
#include <fmt/core.h>

#include <algorithm>

#include "kernels/common/cpu_transpose.hpp"
#include "kernels/gemm/cpu.hpp"
#include "kernels/gemm/cpu_blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gemm/cpu_split.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kTileSide>;
using Words = hn::RebindToUnsigned<Floats>;
constexpr std::int64_t kLanes = hn::MaxLanes(Floats());

// One operand, seen as a row-major matrix.
struct Operand {
  const float* data;
  std::int64_t stride;
  bool transposed;

  [[nodiscard]] const float* at(std::int64_t row, std::int64_t column) const {
    return data + (transposed ? column * stride + row : row * stride + column);
  }

  // Starts to bring a part into the L2 cache.
  void prefetch(Range rows, Range columns) const {
    const float* first = at(rows.begin, columns.begin);
    if (transposed) std::swap(rows, columns);
    for (std::int64_t i = 0; i < rows.length(); ++i) {
      for (std::int64_t j = 0; j < columns.length(); j += kTileSide)
        __builtin_prefetch(first + i * stride + j, 0, 2);
    }
  }
};

HWY_INLINE hn::Vec<Words> rounded_to_bf16(hn::Vec<Floats> values) {
  const Words u;
  return hn::And(hn::Add(hn::BitCast(u, values), hn::Set(u, 0x8000)), hn::Set(u, 0xFFFF0000));
}

// Writes one row of a tile of high parts, and the same row of the tile of low parts.
HWY_INLINE void split_row(const float* earlier, const float* later, std::uint32_t* to) {
  const Floats d;
  for (std::int64_t i = 0; i < kTileSide; i += kLanes) {
    const auto first = hn::LoadU(d, earlier + i);
    const auto second = hn::LoadU(d, later + i);
    const auto first_high = rounded_to_bf16(first);
    const auto second_high = rounded_to_bf16(second);
    const auto first_low = rounded_to_bf16(hn::Sub(first, hn::BitCast(d, first_high)));
    const auto second_low = rounded_to_bf16(hn::Sub(second, hn::BitCast(d, second_high)));
    hn::Store(hn::Or(hn::ShiftRight<16>(first_high), second_high), Words(), to + i);
    hn::Store(hn::Or(hn::ShiftRight<16>(first_low), second_low), Words(), to + 2 * kTileWords + i);
  }
}

// Packs a square of a if `kLeft`, or else one of b. A smaller one is padded with zeros.
template <bool kLeft>
void split_square(const Operand& operand, Range rows, Range columns, std::uint32_t* to) {
  const float* from = operand.at(rows.begin, columns.begin);
  std::int64_t stride = operand.stride;
  const bool whole = rows.length() == kSquareSide && columns.length() == kSquareSide;
  HWY_ALIGN float copy[kSquareSide * kSquareSide];
  if (!whole) std::ranges::fill(copy, 0);
  if (operand.transposed) {
    transpose(from, stride, columns.length(), rows.length(), copy, kSquareSide);
  } else if (!whole) {
    for (std::int64_t i = 0; i < rows.length(); ++i)
      std::copy_n(from + i * stride, columns.length(), copy + i * kSquareSide);
  }
  if (operand.transposed || !whole) {
    from = copy;
    stride = kSquareSide;
  }
  for (std::int64_t i = 0; i < kTileSide; ++i, from += stride, to += kTileSide) {
    const float* below = from + kTileSide * stride;
    split_row(from, kLeft ? from + kTileSide : below, to);
    split_row(kLeft ? below : from + kTileSide, below + kTileSide, to + kTileWords);
  }
}

void write_sums(const float* sums, const Gemm& gemm, const Block& tile) {
  const Floats d;
  const bool adds = tile.depth.begin > 0;
  const std::int64_t columns = tile.columns.length();
  float* c = gemm.c + tile.rows.begin * gemm.n + tile.columns.begin;
  for (std::int64_t i = 0; i < tile.rows.length(); ++i, c += gemm.n, sums += kSquareSide) {
    std::int64_t j = 0;
    for (; j + kLanes <= columns; j += kLanes) {
      const auto sum = hn::Load(d, sums + j);
      hn::StoreU(adds ? hn::Add(sum, hn::LoadU(d, c + j)) : sum, d, c + j);
    }
    for (; j < columns; ++j) c[j] = sums[j] + (adds ? c[j] : 0);
  }
}

}  // namespace

void multiply_split_block(const TileUnit& unit, const Gemm& gemm, const Block& block,
                          float* buffer) {
  const Operand a{gemm.a, gemm.lda(), gemm.transposed_a};
  const Operand b{gemm.b, gemm.ldb(), gemm.transposed_b};
  const Operand c{gemm.c, gemm.n, false};
  const std::int64_t down = block.rows.pieces(kSquareSide);
  const std::int64_t across = block.columns.pieces(kSquareSide);
  const std::int64_t deep = block.depth.pieces(kSquareSide);
  auto* left = reinterpret_cast<std::uint32_t*>(buffer);
  std::uint32_t* right = left + deep * kSquareWords;

  // The squares of b are taken in the order in which they are stored.
  const auto place_of = [&](std::int64_t square) {
    return b.transposed ? std::pair{square % deep, square / deep}
                        : std::pair{square / across, square % across};
  };
  for (std::int64_t square = 0; square < deep * across; ++square) {
    if (square + 2 < deep * across) {
      const auto [p, j] = place_of(square + 2);
      b.prefetch(block.depth.piece(kSquareSide, p), block.columns.piece(kSquareSide, j));
    }
    const auto [p, j] = place_of(square);
    split_square<false>(b, block.depth.piece(kSquareSide, p), block.columns.piece(kSquareSide, j),
                        right + (j * deep + p) * kSquareWords);
  }

  unit.acquire();
  for (std::int64_t i = 0; i < down; ++i) {
    const Range rows = block.rows.piece(kSquareSide, i);
    for (std::int64_t p = 0; p < deep; ++p)
      split_square<true>(a, rows, block.depth.piece(kSquareSide, p), left + p * kSquareWords);
    for (std::int64_t j = 0; j < across; ++j) {
      const Range columns = block.columns.piece(kSquareSide, j);
      alignas(64) float sums[kSquareSide * kSquareSide];
      c.prefetch(rows, columns);
      unit.multiply(left, right + j * deep * kSquareWords, deep, sums);
      if (i + 1 < down) {
        const Range some = share(block.depth.length(), kTileSide, j, across);
        a.prefetch(block.rows.piece(kSquareSide, i + 1),
                   {block.depth.begin + some.begin, block.depth.begin + some.end});
      }
      write_sums(sums, gemm, {rows, columns, block.depth});
    }
  }
  unit.release();
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(multiply_split_block);

GemmPlans split_gemm_plans(const Gemm& gemm, const TileUnit& unit, void* workspace, int threads) {
  const double multiply_adds = static_cast<double>(gemm.m * gemm.n) * static_cast<double>(gemm.k);
  const int used = threads_for(multiply_adds, 1 << 20, threads);
  const auto kernel = [unit](const Gemm& at, const Block& block, float* buffer) {
    HWY_DYNAMIC_DISPATCH(multiply_split_block)(unit, at, block, buffer);
  };
  const Grid whole{{gemm.m, kSquareSide}, {gemm.n, kSquareSide}};
  GemmPlans plans;
  for (const BlockLimits limits : {BlockLimits{256, 256, 256},
                                   {1024, 512, 256},
                                   {1024, 256, 512},
                                   {1024, 512, 512},
                                   {512, 256, 1024}}) {
    plans.push_back({fmt::format("AMX {}x{}x{}", limits.rows, limits.columns, limits.depth),
                     Arithmetic::split, run_in_blocks(whole, limits, kernel, workspace, used)});
  }
  return plans;
}

}  // namespace bench::kernels::cpu
#endif
