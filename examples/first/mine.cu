// The plainest matrix product on a GPU: a thread for each element of c = a * b.
#include <bench/kernel.h>

__global__ void multiply(const float* a, const float* b, float* c, int n, int k) {
  const size_t row = blockIdx.x, column = blockIdx.y * 256 + threadIdx.x;
  if (column >= n) return;
  float sum = 0;
  for (size_t i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}

// This is the set-up. Only the function that it returns is timed.
BENCH_KERNEL(args) {
  if (args.text("transpose") != "nn") args.skip("this kernel takes no transposed operands");
  const float *a = args.input<float>("a"), *b = args.input<float>("b");
  float* c = args.output<float>("c");
  const int m = args.integer("m"), n = args.integer("n"), k = args.integer("k");
  return [=] { multiply<<<dim3(m, (n + 255) / 256), 256, 0, args.stream()>>>(a, b, c, n, k); };
}
