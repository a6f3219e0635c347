// The baseline for c = a * b on row-major matrices (see gemm.hpp). Each thread computes one element
// of c, from square tiles in shared memory. Every multiply-add reads two values from shared memory,
// whose bandwidth therefore bounds the speed.
#include "kernels/common/cuda_launch.cuh"
#include "kernels/gemm/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kTile = 32;
using Tile = float[kTile][kTile + 1];

// Loads the tile at (row, column) of an operand whose logical shape is [rows, columns]. Adjacent
// threads read adjacent addresses, whether or not the operand is transposed.
__device__ void load_tile(Tile& tile, const float* operand, bool transposed, std::int64_t rows,
                          std::int64_t columns, std::int64_t row, std::int64_t column) {
  const unsigned i = transposed ? threadIdx.x : threadIdx.y;
  const unsigned j = transposed ? threadIdx.y : threadIdx.x;
  row += i;
  column += j;
  const std::int64_t at = transposed ? column * rows + row : row * columns + column;
  tile[i][j] = row < rows && column < columns ? operand[at] : 0.0F;
}

__global__ void __launch_bounds__(kTile* kTile) multiply_tiles(Gemm gemm, std::int64_t across) {
  __shared__ Tile a;
  __shared__ Tile b;
  const std::int64_t row = blockIdx.x / across * kTile;
  const std::int64_t column = blockIdx.x % across * kTile;
  float total = 0;
  for (std::int64_t depth = 0; depth < gemm.k; depth += kTile) {
    load_tile(a, gemm.a, gemm.transposed_a, gemm.m, gemm.k, row, depth);
    load_tile(b, gemm.b, gemm.transposed_b, gemm.k, gemm.n, depth, column);
    __syncthreads();
    float partial = 0;  // Each tile is summed separately, which keeps long sums accurate.
    for (int p = 0; p < kTile; ++p) partial += a[threadIdx.y][p] * b[p][threadIdx.x];
    total += partial;
    __syncthreads();
  }
  if (row + threadIdx.y < gemm.m && column + threadIdx.x < gemm.n) {
    gemm.c[(row + threadIdx.y) * gemm.n + column + threadIdx.x] = total;
  }
}

}  // namespace

void gemm_baseline(const Gemm& gemm, void* stream) {
  const std::int64_t across = ceil_div(gemm.n, kTile);
  launch({"multiply_tiles", ceil_div(gemm.m, kTile) * across, {kTile, kTile}, stream},
         multiply_tiles, gemm, across);
}

}  // namespace bench::kernels::cuda
