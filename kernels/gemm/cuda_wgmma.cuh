// The engine of a streamed product (see cuda_streamed.cuh) for Hopper. One thread loads each tile
// of b with a bulk copy. A warpgroup of four warps multiplies its 64 rows asynchronously, and waits
// for the other warpgroups only when the ring of stages is full.
#pragma once

#include "kernels/gemm/cuda_hopper.cuh"
#include "kernels/gemm/cuda_streamed.cuh"

namespace bench::kernels::cuda::streamed {

#define BENCH_OTHER_OPERANDS "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b), "r"(int{add})
#define BENCH_WGMMA_32(type)                                                      \
  asm volatile(                                                                   \
      "{\n.reg .pred add;\nsetp.ne.b32 add, %21, 0;\n"                            \
      "wgmma.mma_async.sync.aligned.m64n32k16.f32." type "." type                 \
      " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15}, " \
      "{%16, %17, %18, %19}, %20, add, 1, 1, 0;\n}"                               \
      : BENCH_SUMS_16(0)                                                          \
      : BENCH_OTHER_OPERANDS)
#define BENCH_WGMMA_64(type)                                                          \
  asm volatile(                                                                       \
      "{\n.reg .pred add;\nsetp.ne.b32 add, %37, 0;\n"                                \
      "wgmma.mma_async.sync.aligned.m64n64k16.f32." type "." type " {" BENCH_FIRST_32 \
      "}, {%32, %33, %34, %35}, %36, add, 1, 1, 0;\n}"                                \
      : BENCH_SUMS_16(0), BENCH_SUMS_16(16)                                           \
      : BENCH_OTHER_OPERANDS)
#define BENCH_WGMMA_128(type)                                                          \
  asm volatile(                                                                        \
      "{\n.reg .pred add;\nsetp.ne.b32 add, %69, 0;\n"                                 \
      "wgmma.mma_async.sync.aligned.m64n128k16.f32." type "." type " {" BENCH_FIRST_64 \
      "}, {%64, %65, %66, %67}, %68, add, 1, 1, 0;\n}"                                 \
      : BENCH_SUMS_16(0), BENCH_SUMS_16(16), BENCH_SUMS_16(32), BENCH_SUMS_16(48)      \
      : BENCH_OTHER_OPERANDS)
#define BENCH_WGMMA(type)                \
  if constexpr (kColumns == 32) {        \
    BENCH_WGMMA_32(type);                \
  } else if constexpr (kColumns == 64) { \
    BENCH_WGMMA_64(type);                \
  } else {                               \
    BENCH_WGMMA_128(type);               \
  }

/// Starts a product of 64 x 16 of a and 16 x `kColumns` of b, which is given by its descriptor. The
/// result is added to `sums` if `add`, and otherwise replaces them.
template <class Half, int kColumns>
__device__ void start_group_product(uint4 a, std::uint64_t b, float* sums, bool add) {
  if constexpr (std::is_same_v<Half, __half>) {
    BENCH_WGMMA("f16")
  } else {
    BENCH_WGMMA("bf16")
  }
}

template <class Value, class T>
class Wgmma {
 public:
  static constexpr const char* kName = "wgmma";

  __device__ explicit Wgmma(char* ring) : ring_(shared_address(ring)) {
    if (threadIdx.x < T::kStages) {
      barriers()[threadIdx.x].filled.start(1);
      barriers()[threadIdx.x].emptied.start(T::kWarps);
      asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncthreads();
  }

  __device__ void fetch(unsigned tile, int stage, const char* from, int bytes) const {
    if (threadIdx.x == 0) {
      auto& [filled, emptied] = barriers()[stage];
      if (tile >= T::kStages) emptied.wait((tile / T::kStages - 1) % 2);
      filled.arrive_and_expect(bytes);
      filled.copy(ring_ + stage * T::kStageBytes, from, bytes);
    }
    __syncwarp();
  }

  __device__ void await(unsigned tile, int stage) const {
    barriers()[stage].filled.wait(tile / T::kStages % 2);
    __syncwarp();
  }

  __device__ void start_product(Fragments& a, int stage, float (&sums)[T::kSums], bool add) const {
    using P = Products<Value>;
    constexpr int kWidth = T::kColumns < 128 ? T::kColumns : 128;
    const std::uint64_t b = describe(ring_ + stage * T::kStageBytes);
    // The compiler must finish with the registers before the fence.
#pragma unroll
    for (uint4& step : a.step)
      asm volatile("" : "+r"(step.x), "+r"(step.y), "+r"(step.z), "+r"(step.w));
#pragma unroll
    for (float& sum : sums) asm volatile("" : "+f"(sum));
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int i = 0; i < P::kCount; ++i) {
#pragma unroll
      for (int line = 0; line < T::kColumns; line += kWidth) {
        // A descriptor counts its address in chunks.
        const int chunks = line * (kLineBytes / kChunkBytes) + 2 * P::step_of_b(i);
        start_group_product<typename P::Half, kWidth>(a.step[P::step_of_a(i)], b + chunks,
                                                      sums + line / 2, add || i > 0);
      }
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  }

  __device__ void finish_product(int stage, float (&sums)[T::kSums]) const {
    await_products(sums);
    if (threadIdx.x % 32 == 0) barriers()[stage].emptied.arrive();
  }

 private:
  struct StageBarriers {
    Barrier filled;
    Barrier emptied;
  };

  __device__ static StageBarriers* barriers() {
    __shared__ StageBarriers of_stages[T::kStages];
    return of_stages;
  }

  unsigned ring_;
};

}  // namespace bench::kernels::cuda::streamed
