// An implementation of decay for the CPU: state = state * lambda + input[t], for each step t.
// state is [batch, cells] and lambda is [cells]. A block takes all its steps while it is in cache.
#include <bench/kernel.h>

#include <algorithm>

constexpr int64_t kBlock = 1024;

static void advance(float* state, const float* lambda, const float* input, int64_t batch,
                    int64_t cells, int64_t steps) {
#pragma omp parallel for collapse(2)
  for (int64_t row = 0; row < batch; ++row) {
    for (int64_t start = 0; start < cells; start += kBlock) {
      float* values = state + row * cells;
      const int64_t end = std::min(start + kBlock, cells);
      for (int64_t t = 0; t < steps; ++t) {
        const float drive = input[t];
        for (int64_t i = start; i < end; ++i) values[i] = values[i] * lambda[i] + drive;
      }
    }
  }
}

// This is the set-up. Only the function that it returns is timed.
BENCH_KERNEL(args) {
  float* state = args.output<float>("state");
  const float* lambda = args.input<float>("lambda");
  const float* input = args.input<float>("input");
  const int64_t batch = args.shape("state", 0), cells = args.size("lambda");
  return [=, steps = args.size("input")] { advance(state, lambda, input, batch, cells, steps); };
}
