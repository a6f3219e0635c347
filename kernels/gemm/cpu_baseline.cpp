// The baseline for c = a * b on row-major matrices (see gemm.hpp). It works on square tiles that
// fit in the L1 cache, with no SIMD beyond the compiler's own. The inner loop accumulates into an
// array and not into a tile of registers, so its loads and stores bound the speed.
#include <algorithm>
#include <array>
#include <type_traits>

#include "bench/half.hpp"
#include "kernels/common/cpu_parallel.hpp"
#include "kernels/gemm/cpu.hpp"

namespace bench::kernels::cpu {
namespace {

constexpr std::int64_t kTile = 64;

template <class Value>
using Sum = std::conditional_t<std::is_same_v<Value, double>, double, float>;

template <class Value>
using Tile = std::array<Sum<Value>, kTile * kTile>;

// Each tile's products are summed separately and then added up, which keeps long sums accurate.
template <class Value>
void add_tile(const TypedGemm& product, Range rows, Range columns, Range depths,
              Tile<Value>& totals) {
  const Gemm& shape = product.shape;
  const auto* left = static_cast<const Value*>(product.a);
  const auto* right = static_cast<const Value*>(product.b);
  const std::int64_t width = columns.length();
  Tile<Value> b;
  for (std::int64_t p = depths.begin; p < depths.end; ++p) {
    for (std::int64_t j = columns.begin; j < columns.end; ++j) {
      b[(p - depths.begin) * kTile + j - columns.begin] =
          right[shape.transposed_b ? j * shape.k + p : p * shape.n + j];
    }
  }
  for (std::int64_t i = rows.begin; i < rows.end; ++i) {
    std::array<Sum<Value>, kTile> sums{};
    for (std::int64_t p = depths.begin; p < depths.end; ++p) {
      const Sum<Value> a = left[shape.transposed_a ? p * shape.m + i : i * shape.k + p];
      for (std::int64_t j = 0; j < width; ++j) sums[j] += a * b[(p - depths.begin) * kTile + j];
    }
    for (std::int64_t j = 0; j < width; ++j) totals[(i - rows.begin) * kTile + j] += sums[j];
  }
}

template <class Value>
void multiply_tiles(const TypedGemm& product, int threads) {
  const Gemm& shape = product.shape;
  const Range all_depths{0, shape.k};
  const std::int64_t across = ceil_div(shape.n, kTile);
  const std::int64_t tiles = ceil_div(shape.m, kTile) * across;
  const int parts = threads_for(static_cast<double>(tiles), 1, threads);
  parallel(parts, [&](int part) {
    const Range own = share(tiles, 1, part, parts);
    for (std::int64_t tile = own.begin; tile < own.end; ++tile) {
      const Range rows = Range{0, shape.m}.piece(kTile, tile / across);
      const Range columns = Range{0, shape.n}.piece(kTile, tile % across);
      Tile<Value> totals;
      std::fill_n(totals.begin(), rows.length() * kTile, 0);
      for (std::int64_t i = 0; i < all_depths.pieces(kTile); ++i)
        add_tile<Value>(product, rows, columns, all_depths.piece(kTile, i), totals);
      for (std::int64_t i = rows.begin; i < rows.end; ++i) {
        std::copy_n(&totals[(i - rows.begin) * kTile], columns.length(),
                    static_cast<Value*>(product.c) + i * shape.n + columns.begin);
      }
    }
  });
}

}  // namespace

void gemm_baseline(const TypedGemm& product, int threads) {
  switch (product.element) {
    case Element::float32: return multiply_tiles<float>(product, threads);
    case Element::float64: return multiply_tiles<double>(product, threads);
    case Element::float16: return multiply_tiles<Float16>(product, threads);
    case Element::bfloat16: return multiply_tiles<BFloat16>(product, threads);
  }
}

}  // namespace bench::kernels::cpu
