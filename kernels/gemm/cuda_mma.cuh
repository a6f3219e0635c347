// The engine of a streamed product (see cuda_streamed.cuh) for any GPU from Ampere on. All threads
// copy b together, and each warp multiplies with `mma` instructions.
#pragma once

#include "kernels/gemm/cuda_streamed.cuh"

namespace bench::kernels::cuda::streamed {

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
        multiply_fragments<typename P::Half>(a.step[P::step_of_a(i)], b.step[P::step_of_b(i)],
                                             sums + line / 2);
      }
    }
  }

  __device__ void finish_product(int /*stage*/, float (&/*sums*/)[T::kSums]) const {}

 private:
  char* ring_;
};

}  // namespace bench::kernels::cuda::streamed
