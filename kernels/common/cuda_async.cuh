// Asynchronous copies from global to shared memory, which let a kernel load the next tiles of its
// operands while it works on this one. A stage is the group of copies that fill one tile.
#pragma once

#include "kernels/common/cuda_launch.cuh"

namespace bench::kernels::cuda {

/// Starts to copy 16 bytes, or writes zeros and reads nothing if they are not `present`. Before
/// Ampere the copy is synchronous.
__device__ inline void start_copy(void* to, const void* from, bool present = true) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
               "l"(from), "r"(present ? 16 : 0)
               : "memory");
#else
  *static_cast<uint4*>(to) = present ? *static_cast<const uint4*>(from) : uint4{};
#endif
}

__device__ inline void end_stage() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for this thread's copies, except for those of the last `kLater` stages.
template <int kLater>
__device__ void await_stage() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(kLater) : "memory");
#endif
}

/// Starts to bring the line at `address` into the L2 cache, if that is `wanted`. The condition is
/// in the instruction, so that it causes no branch.
__device__ inline void prefetch_to_l2(const void* address, bool wanted = true) {
  asm volatile(
      "{\n.reg .pred wanted;\nsetp.ne.b32 wanted, %1, 0;\n@wanted prefetch.global.L2 [%0];\n}" ::
          "l"(address),
      "r"(int{wanted}));
}

/// The same for this multiprocessor's L1 cache.
__device__ inline void prefetch_to_l1(const void* address) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address) : "memory");
}

}  // namespace bench::kernels::cuda
