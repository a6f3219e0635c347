// Hopper's product of two tiles of split operands in shared memory. Each tile has all its high
// parts and then all its low parts, in swizzled lines (see cuda_split_operand.cuh).
#pragma once

#include "kernels/gemm/cuda_hopper.cuh"
#include "kernels/gemm/cuda_packed.cuh"
#include "kernels/gemm/cuda_split_operand.cuh"

namespace bench::kernels::cuda {

inline constexpr int kGroupRows = 64;  ///< What a warpgroup multiplies.

#define BENCH_OTHER_OPERANDS "l"(describe(a)), "l"(describe(b)), "r"(int{add})
#define BENCH_WGMMA(type)                                                                \
  if constexpr (kValues == 32) {                                                         \
    asm volatile(                                                                        \
        "{\n.reg .pred add;\nsetp.ne.b32 add, %34, 0;\n"                                 \
        "wgmma.mma_async.sync.aligned.m64n64k16.f32." type "." type " {" BENCH_FIRST_32  \
        "}, %32, %33, add, 1, 1, 0, 0;\n}"                                               \
        : BENCH_SUMS_16(0), BENCH_SUMS_16(16)                                            \
        : BENCH_OTHER_OPERANDS);                                                         \
  } else {                                                                               \
    asm volatile(                                                                        \
        "{\n.reg .pred add;\nsetp.ne.b32 add, %66, 0;\n"                                 \
        "wgmma.mma_async.sync.aligned.m64n128k16.f32." type "." type " {" BENCH_FIRST_64 \
        "}, %64, %65, add, 1, 1, 0, 0;\n}"                                               \
        : BENCH_SUMS_16(0), BENCH_SUMS_16(16), BENCH_SUMS_16(32), BENCH_SUMS_16(48)      \
        : BENCH_OTHER_OPERANDS);                                                         \
  }

/// Starts an asynchronous product of 64 x 16 of a and 16 x 64 or 16 x 128 of b. The result is added
/// to `sums` if `add`, and otherwise replaces them.
template <class Half, int kValues>
__device__ void start_shared_product(unsigned a, unsigned b, float (&sums)[kValues], bool add) {
  if constexpr (std::is_same_v<Half, __half>) {
    BENCH_WGMMA("f16")
  } else {
    BENCH_WGMMA("bf16")
  }
}

#undef BENCH_WGMMA
#undef BENCH_OTHER_OPERANDS

/// Multiplies a warpgroup's rows of a tile of a by a tile of b, and waits for the result.
template <class Half, int kValues>
__device__ void multiply_split_stage(unsigned a, unsigned b, float (&sums)[kValues], bool add) {
  constexpr int kLowOfB = 2 * kValues * kLineBytes;
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int at = 0; at < kLineBytes; at += 32) {
    start_shared_product<Half>(a + kPartBytes + at, b + at, sums, add || at > 0);
    start_shared_product<Half>(a + at, b + kLowOfB + at, sums, true);
  }
#pragma unroll
  for (int at = 0; at < kLineBytes; at += 32)
    start_shared_product<Half>(a + at, b + at, sums, true);
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  await_products(sums);
}

namespace packed {

/// The engine of a packed product (see cuda_packed.cuh) in split arithmetic. The parts are
/// bfloat16, which needs no scaling. An extra warp loads the tiles with bulk copies.
class PackedSplit {
  static constexpr int kStages = 3;
  static constexpr int kTileBytes = 2 * kPartBytes;
  static constexpr int kSums = kTile / 2;

 public:
  static constexpr int kBlockThreads = kThreads + 32;
  static constexpr std::size_t kSharedBytes = kStages * 2 * kTileBytes;

  template <class Value>
  __device__ static void write(float* tile, int first_line, const Value& value) {
    const int chunk = threadIdx.x % 8;
#pragma unroll
    for (int first = 0; first < kPatch; first += kThreads / 8) {
      const int line = first + threadIdx.x / 8;
      const auto split = [&](int i, unsigned& high, unsigned& low) {
        split_pair(value(line, 8 * chunk + i), value(line, 8 * chunk + i + 1), high, low);
      };
      uint4 high;
      uint4 low;
      split(0, high.x, low.x);
      split(2, high.y, low.y);
      split(4, high.z, low.z);
      split(6, high.w, low.w);
      char* place = reinterpret_cast<char*>(tile) + swizzled(first_line + line, chunk);
      *reinterpret_cast<uint4*>(place) = high;
      *reinterpret_cast<uint4*>(place + kPartBytes) = low;
    }
  }

  __device__ bool multiply(const float* a, const float* b, int depth_tiles, float* shared) {
    __shared__ Barrier filled[kStages];
    __shared__ Barrier emptied[kStages];
    if (threadIdx.x < kStages) {
      filled[threadIdx.x].start(1);
      emptied[threadIdx.x].start(kThreads / 32);
      asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncthreads();
    await_previous();
    const auto stage = [&](int tile) {
      return shared_address(shared) + tile % kStages * 2 * kTileBytes;
    };
    if (threadIdx.x >= kThreads) {
      for (int tile = 0; threadIdx.x == kThreads && tile < depth_tiles; ++tile) {
        Barrier& arrival = filled[tile % kStages];
        if (tile >= kStages) emptied[tile % kStages].wait((tile / kStages - 1) % 2);
        arrival.arrive_and_expect(2 * kTileBytes);
        arrival.copy(stage(tile), reinterpret_cast<const char*>(a + tile * kTileFloats),
                     kTileBytes);
        arrival.copy(stage(tile) + kTileBytes,
                     reinterpret_cast<const char*>(b + tile * kTileFloats), kTileBytes);
      }
      return false;
    }
    // Tensor cores truncate when they accumulate, so each stretch is summed separately.
    float sums[kSums] = {};
    for (int first = 0; first < depth_tiles; first += kTilesPerStretch) {
#pragma unroll 1
      for (int tile = first; tile < min(first + kTilesPerStretch, depth_tiles); ++tile) {
        filled[tile % kStages].wait(tile / kStages % 2);
        multiply_split_stage<__nv_bfloat16>(
            stage(tile) + threadIdx.x / 128 * kGroupRows * kLineBytes, stage(tile) + kTileBytes,
            sums, tile > first);
        if (threadIdx.x % 32 == 0) emptied[tile % kStages].arrive();
      }
#pragma unroll
      for (int i = 0; i < kSums; ++i) totals_[i] += sums[i];
    }
    return true;
  }

  __device__ void store(ResultTile& result) const {
    const int row = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
#pragma unroll
    for (int i = 0; i < kSums; i += 2) {
      *reinterpret_cast<float2*>(&result[row + i / 2 % 2 * 8][i / 4 * 8 + threadIdx.x % 4 * 2]) = {
          totals_[i], totals_[i + 1]};
    }
  }

 private:
  float totals_[kSums] = {};
};

}  // namespace packed
}  // namespace bench::kernels::cuda
