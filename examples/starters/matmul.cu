// An implementation of matmul for a GPU: c[m, n] = a[m, k] * b[k, n], all in row-major order.
// Each block works out one tile of c, from tiles of a and b that it holds in shared memory.
#include <bench/kernel.h>

constexpr int kTile = 16;

__global__ void multiply(const float* a, const float* b, float* c, int64_t m, int64_t n,
                         int64_t k) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int64_t tiles_across = (n + kTile - 1) / kTile;
  const int64_t row = blockIdx.x / tiles_across * kTile + y;
  const int64_t column = blockIdx.x % tiles_across * kTile + x;
  float sum = 0;
  for (int64_t start = 0; start < k; start += kTile) {
    left[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
    right[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

// This is the set-up. Only the function that it returns is timed.
BENCH_KERNEL(args) {
  if (args.text("transpose") != "nn") args.skip("this kernel takes no transposed operands");
  const float* a = args.input<float>("a");
  const float* b = args.input<float>("b");
  float* c = args.output<float>("c");
  const int64_t m = args.integer("m"), n = args.integer("n"), k = args.integer("k");
  const unsigned tiles = ((m + kTile - 1) / kTile) * ((n + kTile - 1) / kTile);
  return [=] { multiply<<<tiles, dim3(kTile, kTile), 0, args.stream()>>>(a, b, c, m, n, k); };
}
