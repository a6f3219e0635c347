// Computes c = a * b with twice the precision of its operands, for the reference of a large
// product. It shares no code with the kernels that it checks.
//
// All three matrices are row-major and in host memory. The operands go to the GPU a stretch of
// their depth at a time, so that this needs little memory beside the case that is being checked. A
// block sums a square tile of c from tiles of a and b in shared memory, and each thread keeps 16 of
// the sums. The float64 FMA rate and the copies bound the speed.
#include <memory>

#include "kernels/common/cuda_launch.cuh"
#include "kernels/gemm/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreadsAcross = 16;
constexpr int kSumsAcross = 4;
constexpr int kTileSide = kThreadsAcross * kSumsAcross;
constexpr int kTileDepth = kThreadsAcross;

// A sum of products of `Value`s. That of floats is a plain double.
template <class Value>
struct WideSum {
  double high = 0;

  __device__ void add(double a, double b) { high += a * b; }
  __device__ void add_to(double* total, std::int64_t /*count*/) const { *total += high; }
};

// That of doubles also keeps the rounding error of each product and each addition, as in the Dot2
// algorithm of Ogita, Rump and Oishi. A total's low part is `count` values after its high part.
template <>
struct WideSum<double> {
  double high = 0;
  double low = 0;

  __device__ void add(double a, double b) {
    const double term = __dmul_rn(a, b);
    low += add_to_high(term) + fma(a, b, -term);
  }

  __device__ void add_to(double* total, std::int64_t count) {
    low += add_to_high(total[0]) + total[count];
    total[count] = add_to_high(low);
    total[0] = high;
  }

  // Returns what was lost in rounding.
  __device__ double add_to_high(double term) {
    const double before = high;
    high = __dadd_rn(before, term);
    const double taken = high - before;
    return (before - (high - taken)) + (term - taken);
  }
};

template <class Value>
__global__ void __launch_bounds__(kThreadsAcross* kThreadsAcross)
    add_product_in_float64(const Value* a, const Value* b, double* c, std::int64_t m,
                           std::int64_t n, std::int64_t k) {
  __shared__ double left[kTileSide][kTileDepth + 1];
  __shared__ double right[kTileDepth][kTileSide];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const std::int64_t row = blockIdx.x / ceil_div(n, kTileSide) * kTileSide + y;
  const std::int64_t column = blockIdx.x % ceil_div(n, kTileSide) * kTileSide + x;
  WideSum<Value> sums[kSumsAcross][kSumsAcross];
  for (std::int64_t first = 0; first < k; first += kTileDepth) {
    __syncthreads();
#pragma unroll
    for (int at = 0; at < kTileSide; at += kThreadsAcross) {
      left[y + at][x] = row + at < m && first + x < k ? a[(row + at) * k + first + x] : 0;
      right[y][x + at] = first + y < k && column + at < n ? b[(first + y) * n + column + at] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int p = 0; p < kTileDepth; ++p) {
#pragma unroll
      for (int i = 0; i < kSumsAcross; ++i) {
#pragma unroll
        for (int j = 0; j < kSumsAcross; ++j)
          sums[i][j].add(left[y + i * kThreadsAcross][p], right[p][x + j * kThreadsAcross]);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < kSumsAcross; ++i) {
#pragma unroll
    for (int j = 0; j < kSumsAcross; ++j) {
      const std::int64_t own_row = row + i * kThreadsAcross;
      const std::int64_t own_column = column + j * kThreadsAcross;
      if (own_row < m && own_column < n) sums[i][j].add_to(c + own_row * n + own_column, m * n);
    }
  }
}

template <class T>
std::shared_ptr<T> allocate(std::int64_t count) {
  T* data = nullptr;
  platform::check_cuda(cudaMalloc(&data, count * sizeof(T)), "cudaMalloc for the reference");
  return {data, cudaFree};
}

template <class Value>
void upload(Value* to, const Value* from, std::int64_t stride, std::int64_t rows,
            std::int64_t columns) {
  constexpr std::size_t kBytes = sizeof(Value);
  platform::check_cuda(cudaMemcpy2D(to, columns * kBytes, from, stride * kBytes, columns * kBytes,
                                    rows, cudaMemcpyHostToDevice),
                       "cudaMemcpy2D");
}

}  // namespace

template <class Value>
void multiply_for_reference(const HostProduct<Value>& product, std::int64_t depth_at_once) {
  const auto& [a, b, b_stride, c, m, n, k] = product;
  const auto left = allocate<Value>(m * std::min(k, depth_at_once));
  const auto right = allocate<Value>(n * std::min(k, depth_at_once));
  const std::int64_t doubles = m * n * sizeof(WideSum<Value>) / sizeof(double);
  const auto sums = allocate<double>(doubles);
  platform::check_cuda(cudaMemset(sums.get(), 0, doubles * sizeof(double)), "cudaMemset");
  for (std::int64_t first = 0; first < k; first += depth_at_once) {
    const std::int64_t depth = std::min(depth_at_once, k - first);
    upload(left.get(), a + first, k, m, depth);
    upload(right.get(), b + first * b_stride, b_stride, depth, n);
    launch({"add_product_in_float64", ceil_div(m, kTileSide) * ceil_div(n, kTileSide),
            dim3(kThreadsAcross, kThreadsAcross), nullptr},
           add_product_in_float64<Value>, left.get(), right.get(), sums.get(), m, n, depth);
  }
  platform::check_cuda(cudaMemcpy(c, sums.get(), m * n * sizeof(double), cudaMemcpyDeviceToHost),
                       "the float64 reference");
}

template void multiply_for_reference(const HostProduct<float>&, std::int64_t);
template void multiply_for_reference(const HostProduct<double>&, std::int64_t);

}  // namespace bench::kernels::cuda
