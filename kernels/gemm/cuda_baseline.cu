// The baseline for c = a * b on row-major matrices (see gemm.hpp). Each thread computes one element
// of c, from square tiles in shared memory. Every multiply-add reads two values from shared memory,
// whose bandwidth therefore bounds the speed.
#include "kernels/common/cuda_floats.cuh"
#include "kernels/common/cuda_launch.cuh"
#include "kernels/gemm/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kTile = 32;

template <class Value>
using Sum = std::conditional_t<std::is_same_v<Value, double>, double, float>;

template <class Value>
using Tile = Sum<Value>[kTile][kTile + 1];

// Loads the tile at (row, column) of an operand whose logical shape is [rows, columns]. Adjacent
// threads read adjacent addresses, whether or not the operand is transposed.
template <class Value>
__device__ void load_tile(Tile<Value>& tile, const Value* operand, bool transposed,
                          std::int64_t rows, std::int64_t columns, std::int64_t row,
                          std::int64_t column) {
  const unsigned i = transposed ? threadIdx.x : threadIdx.y;
  const unsigned j = transposed ? threadIdx.y : threadIdx.x;
  row += i;
  column += j;
  const std::int64_t at = transposed ? column * rows + row : row * columns + column;
  tile[i][j] = row < rows && column < columns ? static_cast<Sum<Value>>(operand[at]) : 0;
}

template <class Value>
__global__ void __launch_bounds__(kTile* kTile)
    multiply_tiles(Gemm gemm, const Value* left, const Value* right, Value* c,
                   std::int64_t across) {
  __shared__ Tile<Value> a;
  __shared__ Tile<Value> b;
  const std::int64_t row = blockIdx.x / across * kTile;
  const std::int64_t column = blockIdx.x % across * kTile;
  Sum<Value> total = 0;
  for (std::int64_t depth = 0; depth < gemm.k; depth += kTile) {
    load_tile(a, left, gemm.transposed_a, gemm.m, gemm.k, row, depth);
    load_tile(b, right, gemm.transposed_b, gemm.k, gemm.n, depth, column);
    __syncthreads();
    Sum<Value> partial = 0;  // Each tile is summed separately, which keeps long sums accurate.
    for (int p = 0; p < kTile; ++p) partial += a[threadIdx.y][p] * b[p][threadIdx.x];
    total += partial;
    __syncthreads();
  }
  if (row + threadIdx.y < gemm.m && column + threadIdx.x < gemm.n) {
    c[(row + threadIdx.y) * gemm.n + column + threadIdx.x] = total;
  }
}

}  // namespace

void gemm_baseline(const TypedGemm& product, void* stream) {
  const auto multiply = [&](auto value) {
    using Value = decltype(value);
    const std::int64_t across = ceil_div(product.shape.n, kTile);
    launch({"multiply_tiles", ceil_div(product.shape.m, kTile) * across, {kTile, kTile}, stream},
           multiply_tiles<Value>, product.shape, static_cast<const Value*>(product.a),
           static_cast<const Value*>(product.b), static_cast<Value*>(product.c), across);
  };
  if (product.element == Element::float64) return multiply(double{});
  visit_element(product.element, multiply);
}

}  // namespace bench::kernels::cuda
