// An implementation of decay for a GPU: state = state * lambda + input[t], for each step t.
// state is [batch, cells] and lambda is [cells]. Each thread keeps one element in a register.
#include <bench/kernel.h>

__global__ void advance(float* state, const float* lambda, const float* input, int64_t count,
                        int64_t cells, int64_t steps) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float factor = lambda[i % cells];
  float value = state[i];
  for (int64_t t = 0; t < steps; ++t) value = value * factor + input[t];
  state[i] = value;
}

// This is the set-up. Only the function that it returns is timed.
BENCH_KERNEL(args) {
  float* state = args.output<float>("state");
  const float* lambda = args.input<float>("lambda");
  const float* input = args.input<float>("input");
  const int64_t count = args.size("state"), cells = args.size("lambda"), steps = args.size("input");
  return [=] {
    advance<<<(count + 255) / 256, 256, 0, args.stream()>>>(state, lambda, input, count, cells,
                                                            steps);
  };
}
