// The engine of a streamed product (see cuda_streamed.cuh) for any GPU from Ampere on. All threads
// copy b together, and each warp multiplies with `mma` instructions.
#pragma once

#include "kernels/gemm/cuda_streamed.cuh"

namespace bench::kernels::cuda::streamed {

#define BENCH_MMA(type)                                                      \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                 \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])           \
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y))

/// Multiplies 16 x 16 of a by 16 x 8 of b, and adds the result to each lane's four sums.
template <class Half>
__device__ void multiply_fragments([[maybe_unused]] uint4 a, [[maybe_unused]] uint2 b,
                                   [[maybe_unused]] float* sums) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Half, __half>) {
    BENCH_MMA("f16");
  } else {
    BENCH_MMA("bf16");
  }
#endif
}

#undef BENCH_MMA

template <class Value, class T>
class Mma {
 public:
  static constexpr const char* kName = "mma";

  __device__ explicit Mma(char* ring) : ring_(ring) {}

  __device__ void fetch(int /*tile*/, int stage, const char* from, int bytes) const {
#pragma unroll
    for (int first = 0; first < T::kColumns * kLineBytes; first += T::kThreads * kChunkBytes) {
      const int at = first + threadIdx.x * kChunkBytes;
      if (at < bytes) start_copy(ring_ + stage * T::kStageBytes + at, from + at);
    }
  }

  __device__ void await(int /*tile*/, int /*stage*/) const { __syncthreads(); }

  __device__ void start_product(const Fragments& a, int stage, float (&sums)[T::kSums],
                                bool add) const {
    using P = Products<Value>;
#pragma unroll
    for (float& sum : sums) sum = add ? sum : 0;
#pragma unroll
    for (int line = 0; line < T::kColumns; line += 16) {
      const Fragments b = Fragments::load(ring_ + stage * T::kStageBytes + line * kLineBytes);
#pragma unroll
      for (int i = 0; i < P::kCount; ++i) {
        const uint4 left = a.step[P::step_of_a(i)];
        const uint4 right = b.step[P::step_of_b(i)];
        multiply_fragments<typename P::Half>(left, {right.x, right.z}, sums + line / 2);
        multiply_fragments<typename P::Half>(left, {right.y, right.w}, sums + line / 2 + 4);
      }
    }
  }

  __device__ void finish_product(int /*stage*/, float (&/*sums*/)[T::kSums]) const {}

 private:
  char* ring_;
};

}  // namespace bench::kernels::cuda::streamed
