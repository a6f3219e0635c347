// What the kernels that use Hopper's bulk copies (TMA) and warpgroup products (wgmma) share.
#pragma once

#include "kernels/common/cuda_launch.cuh"

namespace bench::kernels::cuda {

/// A barrier in shared memory (an mbarrier). A phase of it ends when enough threads have arrived,
/// and the bytes that it was told to expect have been copied.
class Barrier {
 public:
  __device__ void start(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals)
                 : "memory");
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address()) : "memory");
  }

  __device__ void arrive_and_expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }

  __device__ void copy(unsigned to, const char* from, int bytes) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(to),
        "l"(from), "r"(bytes), "r"(address())
        : "memory");
  }

  /// The same for both blocks of a cluster of two. Each one's barrier counts the bytes.
  __device__ void copy_to_pair(unsigned to, const char* from, int bytes) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
        "[%0], [%1], %2, [%3], %4;" ::"r"(to),
        "l"(from), "r"(bytes), "r"(address()), "h"(std::uint16_t{3})
        : "memory");
  }

  /// Arrives at this barrier's counterpart in a block of the cluster.
  __device__ void arrive_in(unsigned block) {
    asm volatile(
        "{\n.reg .b32 there;\nmapa.shared::cluster.u32 there, %0, %1;\n"
        "mbarrier.arrive.shared::cluster.b64 _, [there];\n}" ::"r"(address()),
        "r"(block)
        : "memory");
  }

  __device__ void wait(unsigned parity) {
    asm volatile(
        "{\n.reg .pred done;\nagain: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
        "@!done bra again;\n}" ::"r"(address()),
        "r"(parity)
        : "memory");
  }

 private:
  __device__ unsigned address() const { return shared_address(&state_); }

  std::uint64_t state_;
};

/// Builds the wgmma matrix descriptor for 128-byte lines in shared memory, swizzled in groups of
/// eight.
__device__ inline std::uint64_t describe(unsigned address) {
  return (address & 0x3FFFF) >> 4 | 1ULL << 16 | std::uint64_t{8 * 128 >> 4} << 32 | 1ULL << 62;
}

/// Waits for the warpgroup's products, whose results are `sums`.
template <int kValues>
__device__ void await_products(float (&sums)[kValues]) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  // The compiler must not read the sums before the wait.
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

// The operands of a wgmma instruction that are its sums.
#define BENCH_SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define BENCH_SUMS_16(i) \
  BENCH_SUMS_4(i), BENCH_SUMS_4(i + 4), BENCH_SUMS_4(i + 8), BENCH_SUMS_4(i + 12)
#define BENCH_FIRST_32                                                                         \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, " \
  "%20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define BENCH_FIRST_64                                                                           \
  BENCH_FIRST_32                                                                                 \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, " \
  "%50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"

}  // namespace bench::kernels::cuda
