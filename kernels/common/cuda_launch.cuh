#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "kernels/common/integer.hpp"
#include "platform/cuda/attributes.hpp"
#include "platform/cuda/check.hpp"

namespace bench::kernels::cuda {

inline constexpr unsigned kWholeWarp = 0xFFFFFFFF;

/// When a kernel's blocks may start.
enum class Start {
  /// After all the earlier work in the stream has finished. The first kernel of a run must start
  /// this way, so that it does not overlap the previous run.
  after,
  /// While the previous kernel is still finishing, on GPUs that support programmatic dependent
  /// launch. The kernel must call `await_previous`.
  early,
  /// As `after`, and all at once (a cooperative launch), so that they can wait for one another.
  together,
};

struct Launch {
  const char* name;
  std::int64_t blocks;
  dim3 threads;
  void* stream;
  std::size_t shared_bytes = 0;
  Start start = Start::after;
  int cluster_blocks = 1;  ///< More than one needs `has_hopper_launches`.
};

/// The most shared memory that a block can be given on the GPU in use.
inline std::size_t most_shared_bytes() {
  return platform::cuda_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
}

/// Whether the GPU in use, and the code of this file, support early starts and clusters. Files are
/// built for different architectures, so this function and its callers are static.
static inline bool has_hopper_launches() {
  const int major = platform::cuda_attribute(cudaDevAttrComputeCapabilityMajor);
  // A GPU runs the code for the latest architecture that is not later than its own.
  bool has_code = false;
  for (const int built : {__CUDA_ARCH_LIST__}) has_code |= built >= 900 && built / 100 <= major;
  // CUDA 12.3 is the first version whose graphs can capture an early start.
  return has_code && CUDART_VERSION >= 12030;
}

/// Whether the GPU in use can run the code in files named *_sm90a.cu.
inline bool is_hopper() { return platform::cuda_attribute(cudaDevAttrComputeCapabilityMajor) == 9; }

/// Lets `kernel` have this much dynamic shared memory, or throws if the GPU has too little. The
/// limit is never lowered, since a launch that needs more may have been recorded.
template <class Kernel>
void allow_shared_bytes(Kernel kernel, std::size_t bytes, const char* name) {
  cudaFuncAttributes now{};
  platform::check_cuda(cudaFuncGetAttributes(&now, kernel), name);
  if (now.sharedSizeBytes + bytes > most_shared_bytes()) {
    throw std::runtime_error(std::string(name) + " needs " +
                             std::to_string(now.sharedSizeBytes + bytes) +
                             " bytes of shared memory, and this GPU gives a block at most " +
                             std::to_string(most_shared_bytes()));
  }
  if (bytes <= static_cast<std::size_t>(now.maxDynamicSharedSizeBytes)) return;
  platform::check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            static_cast<int>(bytes)),
                       name);
}

/// Queues `kernel` on a one-dimensional grid, and throws an error that names it if that fails.
template <class... Parameters, class... Arguments>
static void launch(const Launch& how, void (*kernel)(Parameters...), Arguments... arguments) {
  constexpr std::size_t kSharedWithoutAsking = 32 << 10;  // 48 KB, less room for static arrays
  if (how.blocks > INT32_MAX) throw std::runtime_error(std::string(how.name) + ": grid too large");
  if (how.shared_bytes > kSharedWithoutAsking)
    allow_shared_bytes(kernel, how.shared_bytes, how.name);
  const dim3 grid(static_cast<unsigned>(how.blocks));
  const auto stream = static_cast<cudaStream_t>(how.stream);
  if (how.start == Start::together) {
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
    const cudaLaunchConfig_t config{grid, how.threads, how.shared_bytes, stream, &attribute, 1};
    return platform::check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), how.name);
  }
#if CUDART_VERSION >= 12030
  if ((how.start == Start::early || how.cluster_blocks > 1) && has_hopper_launches()) {
    cudaLaunchAttribute attributes[2]{};
    attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[0].val.programmaticStreamSerializationAllowed = how.start == Start::early;
    attributes[1].id = cudaLaunchAttributeClusterDimension;
    attributes[1].val.clusterDim = {static_cast<unsigned>(how.cluster_blocks), 1, 1};
    const cudaLaunchConfig_t config{grid,   how.threads, how.shared_bytes,
                                    stream, attributes,  how.cluster_blocks > 1 ? 2U : 1U};
    return platform::check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), how.name);
  }
#endif
  kernel<<<grid, how.threads, how.shared_bytes, stream>>>(arguments...);
  platform::check_cuda(cudaGetLastError(), how.name);
}

/// Waits until all the earlier work has finished, and then allows the next kernel to start early.
/// Until it calls this, a kernel launched with `Start::early` may read only constant data.
__device__ inline void await_previous() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;" ::: "memory");
#endif
}

__device__ inline std::int64_t thread_index() {
  return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Sums `value` over each group of `lanes` adjacent threads, and returns the sum to every thread of
/// the group. With a `stride`, only threads that are a multiple of it apart share a sum. The whole
/// warp must call this.
template <class T>
__device__ T sum_over_lanes(T value, int lanes, int stride = 1) {
  for (int mask = lanes / 2; mask >= stride; mask /= 2)
    value += __shfl_xor_sync(kWholeWarp, value, mask);
  return value;
}

}  // namespace bench::kernels::cuda
