#include "kernels/common/cuda_clock.cuh"
#include "kernels/gemm/cuda.hpp"
#include "kernels/gemm/cuda_split_operand.cuh"
#include "support/cuda_tools.hpp"

namespace bench::testing::cuda {
namespace {

using kernels::cuda::launch;
using kernels::cuda::now_ns;
using platform::check_cuda;

__global__ void spin(std::int64_t duration_ns) {
  const std::int64_t end = now_ns() + duration_ns;
  while (now_ns() < end) continue;
}

__global__ void add_atomically(const float* values, int count, float* sums, int bins) {
  const std::int64_t i = kernels::cuda::thread_index();
  if (i < count) atomicAdd(sums + i % bins, values[i]);
}

}  // namespace

std::shared_ptr<void> allocate_pinned(std::size_t bytes) {
  void* data = nullptr;
  check_cuda(cudaMallocHost(&data, bytes), "cudaMallocHost");
  return {data, cudaFreeHost};
}

void queue_copy(void* to, const void* from, std::size_t bytes, void* stream) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, static_cast<cudaStream_t>(stream)),
             "cudaMemcpyAsync");
}

void queue_call(std::function<void()>* function, void* stream) {
  const auto call = [](void* given) { (*static_cast<std::function<void()>*>(given))(); };
  check_cuda(cudaLaunchHostFunc(static_cast<cudaStream_t>(stream), call, function),
             "cudaLaunchHostFunc");
}

void queue_spin(double seconds, void* stream) {
  launch({"spin", 1, 1, stream}, spin, static_cast<std::int64_t>(seconds * 1e9));
}

void queue_atomic_sums(const float* values, int count, float* sums, int bins, void* stream) {
  check_cuda(cudaMemsetAsync(sums, 0, bins * sizeof(float), static_cast<cudaStream_t>(stream)),
             "cudaMemsetAsync");
  launch({"add_atomically", kernels::ceil_div(count, 256), 256, stream}, add_atomically, values,
         count, sums, bins);
}

// A constant operand is split as the plans are made, which leaves a moment to change its scales.
void queue_split_with_first_scales(kernels::Gemm gemm, std::byte* workspace, void* stream) {
  using namespace kernels::cuda;
  gemm.constant_a = true;
  const kernels::GemmPlans plans =
      split_gemm_plans(gemm, {workspace + split_memory(gemm).own_bytes, workspace}, stream);
  const std::int64_t lines = kernels::round_up(gemm.m, kTileLines);
  auto* scales = reinterpret_cast<float*>(
      workspace + lines * kernels::ceil_div(gemm.k, kTileDepth) * 2 * kLineBytes);
  for (std::int64_t stretch = 1; stretch < kernels::ceil_div(gemm.k, kStretchDepth); ++stretch)
    queue_copy(scales + stretch * lines, scales, lines * sizeof(float), stream);
  plans.back().run(gemm);
}

}  // namespace bench::testing::cuda
