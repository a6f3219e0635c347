// The GPU kernels for `Combine`: the elementwise work between the matrix products, and the products
// with layers of width 1. passes.hpp gives the maths, and all the matrices are dense and row-major.
//
// Memory bandwidth bounds a large pass, and launch overhead bounds a small one. So a thread issues
// all of its loads before it uses any, and consecutive passes over long rows share one launch.
#include <algorithm>

#include "kernels/common/cuda_floats.cuh"
#include "kernels/common/cuda_launch.cuh"
#include "kernels/curvature/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = 256;

// A row of at least this length is worth a block of its own.
constexpr std::int64_t kLongRow = 512;

template <int kCount>
__device__ void combine_at(const Combine& job, std::int64_t row, std::int64_t column,
                           Floats<kCount> sum) {
  using Some = Floats<kCount>;
  const std::int64_t index = row * job.columns + column;
  Some addends[kMostTerms];
  Some rows[kMostTerms];
  float factors[kMostTerms];
#pragma unroll
  for (int i = 0; i < kMostTerms; ++i) {
    addends[i] = Some::load_or_zero(job.addends[i], index);
    rows[i] = Some::load_or_zero(job.outers[i].row, column);
    factors[i] = job.outers[i].column != nullptr ? job.outers[i].column[row] : 1;
  }
  const Some gates = Some::load_or_zero(job.gate != Gate::none ? job.gates : nullptr, index);
#pragma unroll
  for (int i = 0; i < kMostTerms; ++i) {
    sum.add(1, addends[i]);
    sum.add(factors[i], rows[i]);
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    if (job.gate != Gate::none) sum.at[i] = gated(sum.at[i], job.gate, gates.at[i]);
  }
  sum.store(job.c + index);
}

template <int kCount>
__global__ void __launch_bounds__(kThreads) combine_terms(const __grid_constant__ Combine job) {
  const std::int64_t index = thread_index() * kCount;
  const std::int64_t row = index / job.columns;
  await_previous();
  if (row < job.rows) combine_at(job, row, index - row * job.columns, Floats<kCount>{});
}

// Returns this thread's partial sum of a row's dot products, which `lanes` threads compute
// together.
template <int kCount, int kInFlight>
__device__ float dot_share(const Combine& job, std::int64_t row, int lanes) {
  float sum = 0;
  for (int t = 0; t < kMostTerms && job.dots[t].matrix != nullptr; ++t) {
    const Combine::Dot& dot = job.dots[t];
    const auto* a = reinterpret_cast<const Floats<kCount>*>(dot.matrix + row * dot.depth);
    const auto* b = reinterpret_cast<const Floats<kCount>*>(dot.vector);
#pragma unroll kInFlight
    for (unsigned p = threadIdx.x % lanes; p < dot.depth / kCount; p += lanes) {
      const Floats<kCount> left = a[p];
      const Floats<kCount> right = b[p];
#pragma unroll
      for (int i = 0; i < kCount; ++i) sum += left.at[i] * right.at[i];
    }
  }
  return sum;
}

template <int kCount>
__global__ void __launch_bounds__(kThreads)
    combine_dots(const __grid_constant__ Combine job, int lanes) {
  const std::int64_t row = min(thread_index() / lanes, job.rows - 1);
  await_previous();
  const float sum = sum_over_lanes(dot_share<kCount, 8>(job, row, lanes), lanes);
  if (thread_index() == row * lanes) combine_at(job, row, 0, Floats<1>{sum});
}

struct Chain {
  static constexpr int kMost = 3;

  Combine jobs[kMost];
  int count;
};

// With blocks of this size, all the rows of a batch of 1,024 are resident on the GPU at once.
constexpr int kRowThreads = 128;

__global__ void __launch_bounds__(kRowThreads, 8)
    combine_long_rows(const __grid_constant__ Chain chain) {
  __shared__ float of_warps[kRowThreads / 32];
  const std::int64_t row = blockIdx.x;
  await_previous();
#pragma unroll
  for (int i = 0; i < Chain::kMost && i < chain.count; ++i) {
    const Combine& job = chain.jobs[i];
    if (i > 0) __syncthreads();
    if (job.columns > 1) {
      for (std::int64_t column = 4 * threadIdx.x; column < job.columns; column += 4 * kRowThreads) {
        combine_at(job, row, column, Floats<4>{});
      }
      continue;
    }
    const float share = sum_over_lanes(dot_share<4, 2>(job, row, kRowThreads), 32);
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = share;
    __syncthreads();
    if (threadIdx.x > 0) continue;
    Floats<1> sum{};
    for (const float part : of_warps) sum.at[0] += part;
    combine_at(job, row, 0, sum);
  }
}

bool aligned(const float* pointer) { return reinterpret_cast<std::uintptr_t>(pointer) % 16 == 0; }

bool has_dots(const Combine& job) { return job.dots[0].matrix != nullptr; }

bool goes_in_fours(const Combine& job) {
  bool fours = has_dots(job) || (job.columns % 4 == 0 && aligned(job.c) && aligned(job.gates));
  for (int i = 0; i < kMostTerms; ++i) {
    const Combine::Dot& dot = job.dots[i];
    fours =
        fours && (has_dots(job) ? dot.depth % 4 == 0 && aligned(dot.matrix) && aligned(dot.vector)
                                : aligned(job.addends[i]) && aligned(job.outers[i].row));
  }
  return fours;
}

bool has_long_rows(const Combine& job) {
  return goes_in_fours(job) && std::max(job.columns, job.dots[0].depth) >= kLongRow;
}

Start start_of(const Combine& job) { return job.opens_run ? Start::after : Start::early; }

void combine_one(const Combine& job, void* stream) {
  const bool fours = goes_in_fours(job);
  if (!has_dots(job)) {
    return launch({"combine_terms", ceil_div(job.rows * job.columns, kThreads * (fours ? 4 : 1)),
                   kThreads, stream, 0, start_of(job)},
                  fours ? combine_terms<4> : combine_terms<1>, job);
  }
  int lanes = 1;
  while (lanes < 32 && 16 * lanes < job.dots[0].depth) lanes *= 2;
  launch({"combine_dots", ceil_div(job.rows * lanes, kThreads), kThreads, stream, 0, start_of(job)},
         fours ? combine_dots<4> : combine_dots<1>, job, lanes);
}

}  // namespace

void combine_all(const std::vector<Combine>& jobs, void* stream) {
  for (auto next = jobs.begin(); next != jobs.end();) {
    const auto end = std::find_if_not(
        next, next + std::min<std::int64_t>(Chain::kMost, jobs.end() - next), has_long_rows);
    if (std::none_of(next, end, has_dots)) {
      combine_one(*next++, stream);
      continue;
    }
    Chain chain{{}, static_cast<int>(end - next)};
    std::copy(next, end, chain.jobs);
    launch({"combine_long_rows", next->rows, kRowThreads, stream, 0, start_of(*next)},
           combine_long_rows, chain);
    next = end;
  }
}

}  // namespace bench::kernels::cuda
