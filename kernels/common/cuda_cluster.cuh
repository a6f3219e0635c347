// Clusters are groups of blocks that run at the same time and can read each other's shared memory.
// Hopper and later GPUs have them. Elsewhere a cluster is a single block.
#pragma once

#include <vector>

#include "kernels/common/cuda_floats.cuh"
#include "kernels/common/cuda_launch.cuh"

namespace bench::kernels::cuda {

/// Waits for every thread of the cluster, after which each sees what the others have written.
__device__ inline void sync_cluster() {
#if __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.arrive.release;\n\tbarrier.cluster.wait.acquire;" ::: "memory");
#else
  __syncthreads();
#endif
}

/// Returns the address in the shared memory of the cluster's `block`th block that corresponds to
/// `own` in this block's. That block must not end until the memory has been read.
template <class T>
__device__ T* in_block([[maybe_unused]] unsigned block, T* own) {
#if __CUDA_ARCH__ >= 900
  asm("mapa.u64 %0, %0, %1;" : "+l"(own) : "r"(block));
#endif
  return own;
}

/// A product with too few `tiles` to fill the GPU can divide its depth among the blocks of a
/// cluster (split-K). Returns the numbers of parts that are worth trying, for a kernel of which
/// `resident` blocks fit on a multiprocessor.
static inline std::vector<int> parts_to_try(std::int64_t tiles, std::int64_t depth_tiles,
                                            int resident) {
  constexpr std::int64_t kLargestCluster = 8;
  const std::int64_t most =
      has_hopper_launches() ? std::clamp<std::int64_t>(depth_tiles / 2, 1, kLargestCluster) : 1;
  const std::int64_t multiprocessors = platform::cuda_attribute(cudaDevAttrMultiProcessorCount);
  const auto filling = [&](std::int64_t places) {
    return static_cast<int>(std::clamp<std::int64_t>(places / tiles, 1, most));
  };
  std::vector<int> parts{filling(multiprocessors),
                         filling(multiprocessors * std::min(resident, 2))};
  // Adding up the parts takes about as long as a few tiles of depth do.
  if (parts[0] == 2 || depth_tiles <= 12) parts.insert(parts.begin(), 1);
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  return parts;
}

/// "wgmma 128x64 in 2 parts"
inline std::string tiling_name(const std::string& instruction, int rows, int columns, int parts) {
  return instruction + " " + std::to_string(rows) + "x" + std::to_string(columns) +
         (parts > 1 ? " in " + std::to_string(parts) + " parts" : "");
}

}  // namespace bench::kernels::cuda
