// The GPU kernels that measure peak rates; gauges.hpp gives the maths. All the arrays are flat.
//
// Sums and copies are bound by memory bandwidth: each access is 16 bytes, and each block handles
// one contiguous piece. The FMA chains stay in registers through all their steps, so the FMA rate
// bounds them.
#include "kernels/common/cuda_floats.cuh"
#include "kernels/common/cuda_launch.cuh"
#include "kernels/gauges/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = kFmaPartFloats / kFmaChains;
constexpr int kWarps = kThreads / 32;
constexpr int kBlockFloats = 4 * kThreads;

// `from` is that of `work`. As a parameter of its own, it can be marked as read-only.
__global__ void __launch_bounds__(kThreads)
    sum_chunk(const float* __restrict__ from, ChunkSums work) {
  __shared__ float warp_sums[kWarps];
  const auto chunks = static_cast<unsigned>(work.chunks);
  const unsigned chunk = blockIdx.x % chunks;
  const float* own = from + chunk * kChunkFloats + 4 * threadIdx.x;
  Floats<4> four{};
#pragma unroll
  for (int i = 0; i < kChunkFloats; i += kBlockFloats) four.add(1, Floats<4>::load(own + i));
  const float sum = sum_over_lanes(four.at[0] + four.at[1] + four.at[2] + four.at[3], 32);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  const float total = sum_over_lanes(warp_sums[threadIdx.x % kWarps], kWarps);
  if (threadIdx.x == 0) work.sums[chunk * work.passes + blockIdx.x / chunks] = total;
}

__global__ void walk_alone(LinkWalk walk) { walk(blockIdx.x); }

__global__ void copy_floats(const float* from, float* to) {
  Floats<4>::load(from + 4 * thread_index()).store(to + 4 * thread_index());
}

__global__ void __launch_bounds__(kThreads) run_fma_part(FmaChains chains) {
  const std::int64_t first = blockIdx.x * kFmaPartFloats + threadIdx.x;
  float values[kFmaChains];
#pragma unroll
  for (int i = 0; i < kFmaChains; ++i) values[i] = chains.from[first + i * kThreads];
#pragma unroll 32
  for (int step = 0; step < chains.steps; ++step) {
#pragma unroll
    for (float& value : values) value = fmaf(value, chains.factor, chains.addend);
  }
#pragma unroll
  for (int i = 0; i < kFmaChains; ++i) chains.to[first + i * kThreads] = values[i];
}

__global__ void write_number(std::int32_t* numbers, int number) { numbers[number] = number; }

}  // namespace

void sum_chunks(const ChunkSums& work, void* stream) {
  launch({"sum_chunks", work.chunks * work.passes, kThreads, stream}, sum_chunk, work.from, work);
}

void walk_links(const LinkWalk& walk, void* stream) {
  launch({"walk_links", walk.walkers, 1, stream}, walk_alone, walk);
}

void copy_chunks(const float* from, float* to, std::int64_t chunks, bool by_runtime, void* stream) {
  const std::int64_t count = chunks * kChunkFloats;
  if (by_runtime) {
    platform::check_cuda(cudaMemcpyAsync(to, from, count * sizeof(float), cudaMemcpyDeviceToDevice,
                                         static_cast<cudaStream_t>(stream)),
                         "cudaMemcpyAsync");
  } else {
    launch({"copy_chunks", count / kBlockFloats, kThreads, stream}, copy_floats, from, to);
  }
}

void run_fma_chains(const FmaChains& chains, void* stream) {
  launch({"run_fma_chains", chains.parts, kThreads, stream}, run_fma_part, chains);
}

void write_numbers(std::int32_t* numbers, int count, void* stream) {
  for (int number = 0; number < count; ++number)
    launch({"write_numbers", 1, 1, stream}, write_number, numbers, number);
}

}  // namespace bench::kernels::cuda
