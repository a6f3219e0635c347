// The tensor cores' `mma` instruction, which every GPU from Ampere on has, and its operands. Those
// are 16-bit values. In shared memory they form lines of 128 bytes, each of eight chunks. In
// registers they form fragments, which are spread over the lanes of a warp.
#pragma once

#include "kernels/common/cuda_floats.cuh"
#include "kernels/common/cuda_launch.cuh"

namespace bench::kernels::cuda {

inline constexpr int kLineBytes = 128;
inline constexpr int kChunkBytes = 16;
inline constexpr int kSwizzleBytes = 8 * kLineBytes;

/// The byte offset of a chunk of a line in shared memory. This is Hopper's 128-byte swizzle, which
/// also keeps `ldmatrix` free of bank conflicts.
__device__ inline unsigned swizzled(unsigned line, unsigned chunk) {
  return line * kLineBytes + (chunk ^ line % 8) * kChunkBytes;
}

#define BENCH_LDMATRIX(how)                                                              \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(four.x), "=r"(four.y), "=r"(four.z), "=r"(four.w)                  \
               : "r"(address)                                                            \
               : "memory")

/// Loads four squares of 8 x 8 values, in the layout of the tensor cores' operands. Each lane of
/// the warp gives the shared `address` of one row of a square.
template <bool kTransposed>
__device__ uint4 load_squares([[maybe_unused]] unsigned address) {
  uint4 four{};
#if __CUDA_ARCH__ >= 800
  if constexpr (kTransposed) {
    BENCH_LDMATRIX(".trans");
  } else {
    BENCH_LDMATRIX("");
  }
#endif
  return four;
}

#undef BENCH_LDMATRIX

/// The same for 16 lines by two chunks.
__device__ inline uint4 load_fragment(const char* lines, int first_chunk) {
  const int lane = threadIdx.x % 32;
  return load_squares<false>(shared_address(lines) + swizzled(lane % 16, first_chunk + lane / 16));
}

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

/// The same for 16 x 16 of b, as `load_fragment` gives it, and eight sums.
template <class Half>
__device__ void multiply_fragments(uint4 a, uint4 b, float* sums) {
  multiply_fragments<Half>(a, uint2{b.x, b.z}, sums);
  multiply_fragments<Half>(a, uint2{b.y, b.w}, sums + 4);
}

/// The same for 16 x 8 of a and 8 x 8 of b, in bfloat16, and four sums.
__device__ inline void multiply_shallow_fragments([[maybe_unused]] uint2 a,
                                                  [[maybe_unused]] unsigned b,
                                                  [[maybe_unused]] float* sums) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a.x), "r"(a.y), "r"(b));
#endif
}

/// Splits two floats into high and low bfloat16 parts, which together keep 16 bits of each.
__device__ inline void split_pair(float first, float second, unsigned& high, unsigned& low) {
  high = pack_pair<__nv_bfloat16>(first, second);
  const float2 kept = unpack_pair<__nv_bfloat16>(high);
  low = pack_pair<__nv_bfloat16>(first - kept.x, second - kept.y);
}

/// The same for floats that are given by their bits.
__device__ inline void split_pair(unsigned first, unsigned second, unsigned& high, unsigned& low) {
  split_pair(__uint_as_float(first), __uint_as_float(second), high, low);
}

}  // namespace bench::kernels::cuda
