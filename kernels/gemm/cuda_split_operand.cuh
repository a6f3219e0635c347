// The layout of a float32 operand that is split for the tensor cores, and the code that the kernels
// which multiply such operands share.
//
// A line is a row of a or a column of b, and a stretch is `kStretchDepth` consecutive values of a
// line. Each stretch is scaled by the power of two that brings its largest value just under 2^15.
// Each value is then written as high + low, two float16 numbers that together keep 22 bits. A
// product is computed as high * high + high * low + low * high. Tensor cores truncate when they
// accumulate, so each stretch is summed separately. Its sum is then scaled back and added to a
// float32 total with ordinary rounding.
#pragma once

#include "kernels/gemm/cuda_fragments.cuh"
#include "kernels/gemm/gemm.hpp"

namespace bench::kernels::cuda {

inline constexpr int kTileLines = 128;
inline constexpr int kTileDepth = kLineBytes / 2;
inline constexpr int kTilesPerStretch = 4;
inline constexpr int kStretchDepth = kTilesPerStretch * kTileDepth;
inline constexpr int kPartBytes = kTileLines * kLineBytes;

/// The tiles are ordered [tile of lines][tile of depth]. Each holds all its high parts and then all
/// its low parts. Both dimensions are padded with zeros to whole tiles.
struct SplitOperand {
  char* tiles;
  float* scales;  ///< [stretches, lines]
  std::int64_t lines;
  int depth_tiles;

  __device__ char* line(std::int64_t index, int depth_tile) const {
    return tiles + (index / kTileLines * depth_tiles + depth_tile) * (2 * kPartBytes) +
           index % kTileLines * kLineBytes;
  }
};

struct SplitProduct {
  SplitOperand a;
  SplitOperand b;
  float* c;
  std::int64_t m;
  std::int64_t n;

  /// A product with few tiles and a long depth divides that into parts (split-K). Each part then
  /// has a c of its own, and those follow one another.
  int parts = 1;
};

/// What one block computes at a time.
struct SplitTask {
  std::int64_t row;
  std::int64_t column;
  int first_tile;  ///< Of the depth.
  int end_tile;
  float* c;
};

/// The float32 totals of a warp's 16 rows by `kColumns` of c, in the layout of the tensor cores'
/// accumulators.
template <int kColumns>
class WarpTotals {
 public:
  static constexpr int kValues = kColumns / 2;

  __device__ WarpTotals(std::int64_t first_row, std::int64_t first_column)
      : row_(first_row + threadIdx.x % 32 / 4), column_(first_column + threadIdx.x % 4 * 2) {}

  __device__ void fetch_scales(const SplitProduct& product, int stretch) {
    const float* of_rows = product.a.scales + stretch * product.a.lines + row_;
    const float* of_columns = product.b.scales + stretch * product.b.lines + column_;
    row_scales_[0] = __ldcg(of_rows);
    row_scales_[1] = __ldcg(of_rows + 8);
#pragma unroll
    for (int j = 0; j < kColumns / 8; ++j) {
      column_scales_[j] = *reinterpret_cast<const float2*>(of_columns + 8 * j);
    }
  }

  /// Scales back the sums of a stretch and adds them to the totals. The row and column scales are
  /// multiplied together first, because a sum times either one alone might overflow.
  __device__ void add(const float (&sums)[kValues]) {
#pragma unroll
    for (int i = 0; i < kValues; ++i) {
      const float2 pair = column_scales_[i / 4];
      totals_[i] += sums[i] * (row_scales_[i / 2 % 2] * (i % 2 == 0 ? pair.x : pair.y));
    }
  }

  __device__ void store(const SplitProduct& product, float* c) const {
    const bool paired = product.n % 2 == 0 && reinterpret_cast<std::uintptr_t>(c) % 8 == 0;
#pragma unroll
    for (int i = 0; i < kValues; i += 2) {
      const std::int64_t row = row_ + i / 2 % 2 * 8;
      const std::int64_t column = column_ + i / 4 * 8;
      if (row >= product.m || column >= product.n) continue;
      float* to = c + row * product.n + column;
      if (paired) {
        *reinterpret_cast<float2*>(to) = {totals_[i], totals_[i + 1]};
      } else {
        to[0] = totals_[i];
        if (column + 1 < product.n) to[1] = totals_[i + 1];
      }
    }
  }

 private:
  std::int64_t row_;
  std::int64_t column_;
  float row_scales_[2];
  float2 column_scales_[kColumns / 8];
  float totals_[kValues] = {};
};

/// Consecutive tasks form a compact patch of c, so that blocks which run at the same time read the
/// same parts of the operands.
template <int kColumns>
__device__ SplitTask split_task(const SplitProduct& product, unsigned index) {
  constexpr unsigned kPatchRows = 8;
  const auto down = static_cast<unsigned>(product.a.lines / kTileLines);
  const auto across = static_cast<unsigned>(ceil_div(product.n, kColumns));
  const unsigned part = product.parts > 1 ? index / (down * across) : 0;
  index -= part * down * across;
  const unsigned first = index / (kPatchRows * across) * kPatchRows;
  const unsigned within = index - first * across;
  const unsigned rows = min(kPatchRows, down - first);
  const std::int64_t row = std::int64_t{first + within % rows} * kTileLines;
  const std::int64_t column = std::int64_t{within / rows} * kColumns;
  if (product.parts == 1) return {row, column, 0, product.a.depth_tiles, product.c};
  const unsigned stretches = (product.a.depth_tiles + kTilesPerStretch - 1) / kTilesPerStretch;
  const auto start_of = [&](unsigned some) {
    return static_cast<int>(stretches * some / product.parts * kTilesPerStretch);
  };
  return {row, column, start_of(part), min(start_of(part + 1), product.a.depth_tiles),
          product.c + part * product.m * product.n};
}

/// Multiplies with Hopper's wgmma instructions, in tiles of 64 or 128 columns. Blocks can be
/// `paired` only with 128, and an even number of tiles of rows.
void multiply_split_on_hopper(const SplitProduct& product, int columns, bool paired, void* stream);

}  // namespace bench::kernels::cuda
