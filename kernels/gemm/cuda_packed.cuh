// Matrix products whose operands are packed by the kernel that computes them, and whose result goes
// straight to an epilogue. A chain of products can thus do without passes over memory in between.
//
// A line is a row of a or a column of b. A packed operand is padded with zeros, and stored in tiles
// of 128 lines by 64 of the depth. An *engine* has a layout for such a tile. It writes a *patch*, a
// 64 x 64 piece of a matrix in shared memory, in that layout, and it computes a 128 x 128 tile of
// c. `PackedFma` is here, and `PackedSplit` for Hopper in cuda_split_stage.cuh.
#pragma once

#include "kernels/common/cuda_async.cuh"
#include "kernels/common/cuda_floats.cuh"

namespace bench::kernels::cuda::packed {

inline constexpr int kThreads = 256;
inline constexpr int kTile = 128;
inline constexpr int kPatch = 64;
inline constexpr int kTileFloats = kTile * kPatch;

using Patch = float[kPatch][kPatch + 1];
using ResultTile = float[kTile][kTile + 4];

/// The tiles are ordered [tile of lines][tile of depth].
struct Operand {
  float* tiles = nullptr;
  int depth_tiles = 0;

  __device__ float* tile(int of_lines, int of_depth) const {
    return tiles + (std::int64_t{of_lines} * depth_tiles + of_depth) * kTileFloats;
  }
};

/// Waits for the block's first `kThreads` threads. An engine may have more, which only load.
__device__ inline void sync_multipliers() {
  asm volatile("bar.sync 1, %0;" ::"n"(kThreads) : "memory");
}

/// Multiplies in float32. A tile is stored as [depth][line], so that it can be copied to shared
/// memory as it is. A thread keeps 8 x 8 of c in registers, and the FMA rate bounds the speed.
class PackedFma {
  static constexpr int kStageDepth = 32;
  static constexpr int kStages = 3;
  static constexpr int kPartFloats = kStageDepth * kTile;
  static constexpr int kCopies = 2 * kPartFloats / (4 * kThreads);

 public:
  static constexpr int kBlockThreads = kThreads;
  static constexpr std::size_t kSharedBytes = kStages * 2 * kPartFloats * sizeof(float);

  /// `value(line, depth)` gives the patch, which is the tile's lines from `first_line` on.
  template <class Value>
  __device__ static void write(float* tile, int first_line, const Value& value) {
    const int line = threadIdx.x % kPatch;
#pragma unroll
    for (int first = 0; first < kPatch; first += kThreads / kPatch) {
      const int depth = first + threadIdx.x / kPatch;
      tile[depth * kTile + first_line + line] = value(line, depth);
    }
  }

  /// Waits for the previous kernel, and multiplies rows of tiles that start at `a` and `b`. Returns
  /// whether this thread has a share of the result.
  __device__ bool multiply(const float* a, const float* b, int depth_tiles, float* shared) {
    const int stages = depth_tiles * (kPatch / kStageDepth);
    a += 4 * threadIdx.x;
    b += 4 * threadIdx.x;
    // Starts the `i`th of the thread's copies for a stage. Past the last stage, it writes zeros.
    const auto copy = [&](int stage, int slot, int i) {
      const int at = i / 2 * 4 * kThreads;
      start_copy(shared + (2 * slot + i % 2) * kPartFloats + 4 * threadIdx.x + at,
                 (i % 2 == 0 ? a : b) + at, stage < stages);
      if (i < kCopies - 1) return;
      end_stage();
      a += stage + 1 < stages ? kPartFloats : 0;
      b += stage + 1 < stages ? kPartFloats : 0;
    };
    await_previous();
#pragma unroll
    for (int i = 0; i < (kStages - 1) * kCopies; ++i) copy(i / kCopies, i / kCopies, i % kCopies);
#pragma unroll 1
    for (int stage = 0, slot = 0, spare = kStages - 1; stage < stages; ++stage) {
      await_stage<kStages - 2>();
      __syncthreads();
      // The copies are spread among the FMAs, which would otherwise wait for their addresses.
#pragma unroll
      for (int depth = 0; depth < kStageDepth; ++depth) {
        multiply_step(shared + 2 * slot * kPartFloats + depth * kTile);
        if (depth % 2 == 1 && depth / 2 < kCopies) copy(stage + kStages - 1, spare, depth / 2);
      }
      spare = slot;
      slot = slot == kStages - 1 ? 0 : slot + 1;
    }
    await_stage<0>();
    return true;
  }

  // The stores are volatile so that they stay scalar. Vector stores would constrain the sums'
  // registers, and so cause register bank conflicts in the product.
  __device__ void store(ResultTile& result) const {
    volatile float* own = &result[row()][column()];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
#pragma unroll
      for (int j = 0; j < 8; ++j)
        own[(i % 4 + i / 4 * 32) * (kTile + 4) + j % 4 + j / 4 * 16] = sums_[i][j];
    }
  }

 private:
  // A warp covers 64 x 32 of c. A thread has two groups of four rows, 32 apart, and two groups of
  // four columns, 16 apart.
  __device__ static int row() { return threadIdx.x / 128 * 64 + threadIdx.x / 2 % 8 * 4; }
  __device__ static int column() {
    return threadIdx.x / 32 % 4 * 32 + threadIdx.x % 2 * 4 + threadIdx.x / 16 % 2 * 8;
  }

  __device__ void multiply_step(const float* line) {
    const float* of_a = line + row();
    const float* of_b = line + kPartFloats + column();
    const Floats<4> left[] = {Floats<4>::load(of_a), Floats<4>::load(of_a + 32)};
    const Floats<4> right[] = {Floats<4>::load(of_b), Floats<4>::load(of_b + 16)};
#pragma unroll
    for (int turn = 0; turn < 64; ++turn) {
      // The columns are visited in serpentine order, so that each FMA reuses an operand.
      const int i = turn / 8;
      const int j = i % 2 == 0 ? turn % 8 : 7 - turn % 8;
      sums_[i][j] = fmaf(left[i / 4].at[i % 4], right[j / 4].at[j % 4], sums_[i][j]);
    }
  }

  float sums_[8][8] = {};
};

}  // namespace bench::kernels::cuda::packed
