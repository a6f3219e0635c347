// Rounds row-major float32 matrices to bf16, and pads each row with zeros to a multiple of eight
// values. A thread converts eight values. Memory bandwidth bounds the speed.
#include <cuda_bf16.h>

#include "kernels/common/cuda_launch.cuh"
#include "kernels/gemm/cuda_bf16.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = 256;

struct alignas(16) Eight {
  __nv_bfloat16 values[kBf16RowMultiple];
};

__device__ void round_group(const Bf16Copy& copy, std::int64_t group) {
  alignas(16) float values[kBf16RowMultiple];
  if (copy.columns % kBf16RowMultiple == 0) {
    const float4* from = reinterpret_cast<const float4*>(copy.from) + 2 * group;
    reinterpret_cast<float4*>(values)[0] = from[0];
    reinterpret_cast<float4*>(values)[1] = from[1];
  } else {
    const std::int64_t groups_per_row = copy.columns / kBf16RowMultiple + 1;
    const float* row = copy.from + group / groups_per_row * copy.columns;
    const std::int64_t column = group % groups_per_row * kBf16RowMultiple;
#pragma unroll
    for (int i = 0; i < kBf16RowMultiple; ++i) {
      values[i] = column + i < copy.columns ? row[column + i] : 0.0F;
    }
  }
  Eight rounded;
#pragma unroll
  for (int i = 0; i < kBf16RowMultiple; ++i) rounded.values[i] = __float2bfloat16_rn(values[i]);
  static_cast<Eight*>(copy.to)[group] = rounded;
}

__global__ void round_both(Bf16Copy first, std::int64_t first_groups, Bf16Copy second,
                           std::int64_t all_groups) {
  const std::int64_t group = thread_index();
  if (group < first_groups) {
    round_group(first, group);
  } else if (group < all_groups) {
    round_group(second, group - first_groups);
  }
}

std::int64_t groups(const Bf16Copy& copy) { return copy.rows * copy.stride() / kBf16RowMultiple; }

}  // namespace

void round_to_bf16(const Bf16Copy& first, const Bf16Copy& second, void* stream) {
  const std::int64_t all = groups(first) + groups(second);
  launch({"round_to_bf16", ceil_div(all, kThreads), kThreads, stream}, round_both, first,
         groups(first), second, all);
}

}  // namespace bench::kernels::cuda
