// An implementation of matmul for the CPU: c[m, n] = a[m, k] * b[k, n], all in row-major order.
#include <bench/kernel.h>

#include <algorithm>

static void multiply(const float* a, const float* b, float* c, int64_t m, int64_t n, int64_t k) {
#pragma omp parallel for
  for (int64_t row = 0; row < m; ++row) {
    float* sums = c + row * n;
    std::fill(sums, sums + n, 0.0F);
    for (int64_t i = 0; i < k; ++i) {
      const float factor = a[row * k + i];
      for (int64_t column = 0; column < n; ++column) sums[column] += factor * b[i * n + column];
    }
  }
}

// This is the set-up. Only the function that it returns is timed.
BENCH_KERNEL(args) {
  if (args.text("transpose") != "nn") args.skip("this kernel takes no transposed operands");
  const float* a = args.input<float>("a");
  const float* b = args.input<float>("b");
  float* c = args.output<float>("c");
  const int64_t m = args.integer("m"), n = args.integer("n"), k = args.integer("k");
  return [=] { multiply(a, b, c, m, n, k); };
}
