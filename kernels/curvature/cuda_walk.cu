// Runs all the steps of a recurrent layer in one launch. Each step computes
//   c[t] = slope(gates[t]) * (c[t] + c[t - 1] * matrix)
// on row-major [batch, width] matrices; the backward pass takes the steps in reverse (see `Walk` in
// passes.hpp). The rows of the batch are independent, so a block takes eight of them, and keeps
// their state in shared memory and the matrix in its registers. The FMAs and the two barriers of
// each step bound the speed.
//
// A step has two phases. In the multiplication, a thread holds four columns of one eighth of the
// matrix's rows. Then it adds up the eight partial sums and applies the slope, for the same four
// columns of one row of the batch.
#include "kernels/common/cuda_launch.cuh"
#include "kernels/curvature/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kRows = 8;
constexpr int kOwn = 4;

template <int kWidth>
__global__ void __launch_bounds__(kRows* kWidth / kOwn) walk_through_steps(const Walk walk) {
  constexpr int kGroups = kWidth / kOwn;  // A thread's columns are this far apart.
  constexpr int kDepth = kWidth / kRows;
  extern __shared__ float4 walk_memory[];
  const auto partials = reinterpret_cast<float4(*)[kRows][kGroups]>(walk_memory);
  const auto state = reinterpret_cast<float(*)[kWidth]>(partials + kRows);
  const int group = threadIdx.x % kGroups;
  const int part = threadIdx.x / kGroups;
  const int width = static_cast<int>(walk.width);
  const std::int64_t row = std::int64_t{blockIdx.x} * kRows + part;
  const auto inside = [&](int i) { return row < walk.rows && group + i * kGroups < width; };

  float matrix[kDepth][kOwn];
#pragma unroll
  for (int p = 0; p < kDepth; ++p) {
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      const int depth = part * kDepth + p;
      const int column = group + i * kGroups;
      matrix[p][i] = depth < width && column < width ? walk.matrix[depth * width + column] : 0;
    }
  }
  std::int64_t at = row * width + group;
  float next_terms[kOwn];
  float next_gates[kOwn];
  const auto fetch = [&](std::int64_t from) {
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      next_terms[i] = inside(i) ? walk.c[from + i * kGroups] : 0;
      next_gates[i] = inside(i) ? walk.gates[from + i * kGroups] : 0;
    }
  };
  await_previous();
  fetch(at);
#pragma unroll
  for (int i = 0; i < kOwn; ++i) {
    state[part][group + i * kGroups] = inside(i) ? walk.c[at - walk.step + i * kGroups] : 0;
  }

#pragma unroll 2
  for (std::int64_t left = walk.repeats; left > 0; --left, at += walk.step) {
    float terms[kOwn];
    float gates[kOwn];
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      terms[i] = next_terms[i];
      gates[i] = next_gates[i];
    }
    if (left > 1) fetch(at + walk.step);
    __syncthreads();
    // Four rows at a time give enough independent accumulators, and the stores of one group of four
    // overlap with the FMAs of the next.
#pragma unroll
    for (int first = 0; first < kRows; first += 4) {
      float sums[4][kOwn] = {};
#pragma unroll
      for (int p = 0; p < kDepth; p += 4) {
#pragma unroll
        for (int r = 0; r < 4; ++r) {
          const float4 four =
              *reinterpret_cast<const float4*>(&state[first + r][part * kDepth + p]);
          const float values[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
          for (int i = 0; i < 4 * kOwn; ++i)
            sums[r][i % kOwn] += values[i / kOwn] * matrix[p + i / kOwn][i % kOwn];
        }
      }
#pragma unroll
      for (int r = 0; r < 4; ++r)
        partials[part][first + r][group] = {sums[r][0], sums[r][1], sums[r][2], sums[r][3]};
    }
    __syncthreads();
#pragma unroll
    for (int other = 0; other < kRows; ++other) {
      const float4 four = partials[other][part][group];
      terms[0] += four.x;
      terms[1] += four.y;
      terms[2] += four.z;
      terms[3] += four.w;
    }
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      const float value = gated(terms[i], Gate::slope, gates[i]);
      state[part][group + i * kGroups] = value;
      if (inside(i)) walk.c[at + i * kGroups] = value;
    }
  }
}

// This kernel does not use `Start::early`, because its blocks would then crowd onto the
// multiprocessors that became free first.
template <int kWidth>
void walk_padded(const Walk& walk, void* stream) {
  launch({"walk_through_steps", ceil_div(walk.rows, kRows), kRows * kWidth / kOwn, stream,
          (kRows + 1) * kRows * kWidth * sizeof(float)},
         walk_through_steps<kWidth>, walk);
}

}  // namespace

void walk_steps(const Walk& walk, void* stream) {
  if (walk.width <= 32) return walk_padded<32>(walk, stream);
  if (walk.width <= 64) return walk_padded<64>(walk, stream);
  if (walk.width <= 96) return walk_padded<96>(walk, stream);
  if (walk.width <= 128) return walk_padded<128>(walk, stream);
  walk_padded<kWidestWalk>(walk, stream);
}

}  // namespace bench::kernels::cuda
