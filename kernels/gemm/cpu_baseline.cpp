// The baseline for c = a * b on row-major matrices (see gemm.hpp). It works on square tiles that
// fit in the L1 cache, with no SIMD beyond the compiler's own. The inner loop accumulates into an
// array and not into a tile of registers, so its loads and stores bound the speed.
#include <algorithm>
#include <array>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/gemm/cpu.hpp"

namespace bench::kernels::cpu {
namespace {

constexpr std::int64_t kTile = 64;

// Each tile's products are summed separately and then added to c, which keeps long sums accurate.
void add_tile(const Gemm& gemm, std::int64_t row, std::int64_t column, std::int64_t depth) {
  const std::int64_t rows = std::min(kTile, gemm.m - row);
  const std::int64_t columns = std::min(kTile, gemm.n - column);
  const std::int64_t depths = std::min(kTile, gemm.k - depth);
  std::array<float, kTile * kTile> b;
  for (std::int64_t p = 0; p < depths; ++p) {
    for (std::int64_t j = 0; j < columns; ++j) {
      b[p * kTile + j] = gemm.transposed_b ? gemm.b[(column + j) * gemm.k + depth + p]
                                           : gemm.b[(depth + p) * gemm.n + column + j];
    }
  }
  for (std::int64_t i = row; i < row + rows; ++i) {
    std::array<float, kTile> sums{};
    for (std::int64_t p = 0; p < depths; ++p) {
      const float a = gemm.a[gemm.transposed_a ? (depth + p) * gemm.m + i : i * gemm.k + depth + p];
      for (std::int64_t j = 0; j < columns; ++j) sums[j] += a * b[p * kTile + j];
    }
    float* c = gemm.c + i * gemm.n + column;
    for (std::int64_t j = 0; j < columns; ++j) c[j] = depth == 0 ? sums[j] : c[j] + sums[j];
  }
}

}  // namespace

void gemm_baseline(const Gemm& gemm, int threads) {
  const std::int64_t across = ceil_div(gemm.n, kTile);
  const std::int64_t tiles = ceil_div(gemm.m, kTile) * across;
  const int parts = threads_for(static_cast<double>(tiles), 1, threads);
  parallel(parts, [&](int part) {
    const Range own = share(tiles, 1, part, parts);
    for (std::int64_t tile = own.begin; tile < own.end; ++tile) {
      for (std::int64_t depth = 0; depth < gemm.k; depth += kTile) {
        add_tile(gemm, tile / across * kTile, tile % across * kTile, depth);
      }
    }
  });
}

}  // namespace bench::kernels::cpu
