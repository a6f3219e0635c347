// A convolution as an implicit GEMM, a matrix product whose left operand is never written out. The
// product has a row for each output pixel and a column for each output channel, and its depth (the
// inner dimension) runs over the window's taps and the input channels. Activations are stored as
// [image, y, x, channel] and weights as [depth, column]. The FMA rate bounds the speed for a large
// batch, and latency does for a small one.
//
// A block computes one tile of the output, and gathers the operands into a ring buffer of pipeline
// stages in shared memory. When there would be too few tiles to fill the GPU, smaller tiles are
// used, and the block's threads form slices that each sum a part of the depth (split-K). The
// blocks of a cluster can divide the depth further. The accumulators start from the bias and the
// residual, so that loading those overlaps with loading the first stage. A kernel can also do the
// work of the layer before its own; see `Fusion`.
#pragma once

#include "kernels/cnn/cnn.hpp"
#include "kernels/common/cuda_async.cuh"
#include "kernels/common/cuda_cluster.cuh"
#include "kernels/common/cuda_divisor.cuh"

namespace bench::kernels::cuda::tiled {

using Four = Floats<4>;

// What a kernel computes besides its own layer.
enum class Fusion {
  none,
  shortcut,   // The convolution that gives its residual, whose depth then follows its own.
  depthwise,  // The 3 x 3 depthwise convolution that gives its input.
};

struct Operands {
  const float* input;
  const float* weights;
  const float* bias;
};

struct Convolution {
  Volume in;
  Volume out;
  int window_width;
  int stride;
  int padding;
  int groups;
  int group_channels;
  int rows;
  int columns;  // Output channels in one group.
  int depth;
  Divisor by_channels;
  Divisor by_window;
  bool residual;
  float lowest;
  float highest;
};

template <int kTileRows, int kTileColumns, int kTileDepth, int kRowsEach, int kColumnsEach,
          int kSliceCount, int kStageCount, int kResident>
struct Tiling {
  static constexpr int kRows = kTileRows;
  static constexpr int kColumns = kTileColumns;
  static constexpr int kDepth = kTileDepth;
  static constexpr int kOwnRows = kRowsEach;
  static constexpr int kOwnFours = kColumnsEach / 4;
  static constexpr int kSlices = kSliceCount;
  static constexpr int kStages = kStageCount;
  static constexpr int kBlocksAtOnce = kResident;

  // The threads of one slice form a grid of `kDown` by `kAcross`.
  static constexpr int kDown = kRows / kOwnRows;
  static constexpr int kAcross = kColumns / kColumnsEach;
  static constexpr int kThreads = kDown * kAcross * kSlices;
  static constexpr int kRowStride = kDepth + 4;  // Puts neighbouring rows in different banks.
  static constexpr int kStageFloats = kRows * kRowStride + kDepth * kColumns;
  static constexpr int kSumStride = kColumns + 4;
  static constexpr int kSharedFloats =
      std::max(kStages * kStageFloats, kSlices > 1 ? kSlices * kRows * kSumStride : 0);
};

// Does one thread's part of copying inputs and weights into a pipeline stage.
template <class T>
class Gatherer {
 public:
  __device__ Gatherer(const Convolution& job, int first_row, int first_column, int group)
      : job_(job),
        column_(group * job.columns + first_column + threadIdx.x % kPerLine * 4),
        has_column_(first_column + threadIdx.x % kPerLine * 4 < job.columns) {
#pragma unroll
    for (int i = 0; i < kValueLoads; ++i) {
      const unsigned row = first_row + threadIdx.x / kPerRow + i * kRowsAtOnce;
      const unsigned line = row / job.out.width;
      const unsigned image = line / job.out.height;
      left_[i] = (row - line * job.out.width) * job.stride - job.padding;
      top_[i] = (line - image * job.out.height) * job.stride - job.padding;
      corner_[i] = ((image * job.in.height + top_[i]) * job.in.width + left_[i]) * job.in.channels +
                   group * job.group_channels;
      if (row >= job.rows) top_[i] = job.in.height;
    }
  }

  __device__ void fetch_values(const float* input, int tile, float* stage) const {
    const int depth = tile * T::kDepth + threadIdx.x % kPerRow * 4;
    const int tap = job_.by_channels.divide(depth).quotient;
    const int y = job_.by_window.divide(tap).quotient;
    const int x = tap - y * job_.window_width;
    const int offset =
        (y * job_.in.width + x) * job_.in.channels + depth - tap * job_.group_channels;
#pragma unroll
    for (int i = 0; i < kValueLoads; ++i) {
      const bool present = is_inside(i, y, x) & (depth < job_.depth);
      start_copy(place(stage, i), input + (present ? corner_[i] + offset : 0), present);
    }
  }

  // Takes the place of `fetch_values` if the job is depthwise, and computes its outputs.
  __device__ void compute_values(const Operands& at, int tile, float* stage) const {
    // The depth's padding has weights of zero, so it may repeat any channel.
    const int channel = min(tile * T::kDepth + threadIdx.x % kPerRow * 4, job_.in.channels - 4);
    Four sums[kValueLoads];
#pragma unroll
    for (Four& sum : sums) sum = Four::load_or_zero(at.bias, channel);
#pragma unroll
    for (int tap = 0; tap < 9; ++tap) {
      const Four weight = Four::load(at.weights + tap * job_.in.channels + channel);
      const int offset = (tap / 3 * job_.in.width + tap % 3) * job_.in.channels + channel;
#pragma unroll
      for (int i = 0; i < kValueLoads; ++i)
        sums[i].add(weight,
                    Four::load_if(is_inside(i, tap / 3, tap % 3), at.input + corner_[i] + offset));
    }
#pragma unroll
    for (int i = 0; i < kValueLoads; ++i)
      sums[i].clamped(job_.lowest, job_.highest).store(place(stage, i));
  }

  __device__ void fetch_weights(const float* weights, int tile, float* stage) const {
    float* to = stage + T::kRows * T::kRowStride + threadIdx.x * 4;
#pragma unroll
    for (int i = 0; i < T::kDepth / kLinesAtOnce; ++i) {
      const int depth = tile * T::kDepth + threadIdx.x / kPerLine + i * kLinesAtOnce;
      const bool present = has_column_ & (depth < job_.depth);
      start_copy(to + i * T::kThreads * 4,
                 weights + (present ? depth * job_.out.channels + column_ : 0), present);
    }
  }

 private:
  static constexpr int kPerRow = T::kDepth / 4;
  static constexpr int kRowsAtOnce = T::kThreads / kPerRow;
  static constexpr int kValueLoads = T::kRows / kRowsAtOnce;
  static constexpr int kPerLine = T::kColumns / 4;
  static constexpr int kLinesAtOnce = T::kThreads / kPerLine;
  static_assert(T::kRows % kRowsAtOnce == 0 && T::kDepth % kLinesAtOnce == 0);

  __device__ bool is_inside(int i, int y, int x) const {
    return (static_cast<unsigned>(top_[i] + y) < job_.in.height) &
           (static_cast<unsigned>(left_[i] + x) < job_.in.width);
  }

  __device__ static float* place(float* stage, int i) {
    return stage + (threadIdx.x / kPerRow + i * kRowsAtOnce) * T::kRowStride +
           threadIdx.x % kPerRow * 4;
  }

  const Convolution& job_;
  int column_;
  bool has_column_;
  int top_[kValueLoads];
  int left_[kValueLoads];
  int corner_[kValueLoads];
};

template <class T>
__device__ void multiply_stage(const float* values, const float* weights,
                               Four (&sums)[T::kOwnRows][T::kOwnFours]) {
#pragma unroll
  for (int depth = 0; depth < T::kDepth / T::kSlices; depth += 4) {
    Four of_rows[T::kOwnRows];
#pragma unroll
    for (int i = 0; i < T::kOwnRows; ++i)
      of_rows[i] = Four::load(values + i * T::kDown * T::kRowStride + depth);
#pragma unroll
    for (int step = 0; step < 4; ++step) {
      Four of_columns[T::kOwnFours];
#pragma unroll
      for (int j = 0; j < T::kOwnFours; ++j)
        of_columns[j] = Four::load(weights + (depth + step) * T::kColumns + j * T::kAcross * 4);
#pragma unroll
      for (int i = 0; i < T::kOwnRows; ++i) {
#pragma unroll
        for (int j = 0; j < T::kOwnFours; ++j) sums[i][j].add(of_rows[i].at[step], of_columns[j]);
      }
    }
  }
}

// Adds up the sums that the slices of all the cluster's blocks have left in shared memory.
template <class T, class Finish>
__device__ void add_up_slices(float* sums, unsigned part, unsigned parts, const Finish& finish) {
  const auto place = [&](int i) {
    return sums + i / T::kColumns * T::kSumStride + i % T::kColumns;
  };
  __syncthreads();
  for (int i = threadIdx.x * 4; i < T::kRows * T::kColumns; i += T::kThreads * 4) {
    Four total{};
#pragma unroll
    for (int slice = 0; slice < T::kSlices; ++slice)
      total.add(1, Four::load(place(i) + slice * T::kRows * T::kSumStride));
    if (parts > 1) {
      total.store(place(i));
    } else {
      finish(total, i / T::kColumns, i % T::kColumns);
    }
  }
  if (parts == 1) return;
  sync_cluster();
  for (int i = (part * T::kThreads + threadIdx.x) * 4; i < T::kRows * T::kColumns;
       i += parts * T::kThreads * 4) {
    Four total{};
#pragma unroll 4
    for (unsigned block = 0; block < parts; ++block)
      total.add(1, Four::load(in_block(block, place(i))));
    finish(total, i / T::kColumns, i % T::kColumns);
  }
  sync_cluster();
}

// `before` and `of_before` are used only with a fusion.
template <class T, Fusion kFusion, bool kInParts>
__global__ void __launch_bounds__(T::kThreads, T::kBlocksAtOnce)
    convolve_tiles(const Convolution job, const Operands at, const Convolution before,
                   const Operands of_before, float* output, const unsigned cluster_blocks) {
  extern __shared__ __align__(16) float convolution_ring[];
  float* ring = convolution_ring;
  const unsigned column_tiles = (job.columns + T::kColumns - 1) / T::kColumns;
  const unsigned parts = kInParts ? cluster_blocks : 1;
  const unsigned part = blockIdx.x % parts;
  const unsigned corner = blockIdx.x / parts;
  const int first_column = corner % column_tiles * T::kColumns;
  const int group = corner / column_tiles % job.groups;
  const int first_row = corner / column_tiles / job.groups * T::kRows;
  const int own_tiles = (job.depth + T::kDepth - 1) / T::kDepth;
  const unsigned all_tiles =
      own_tiles + (kFusion == Fusion::shortcut ? (before.depth + T::kDepth - 1) / T::kDepth : 0);
  const int first_tile = all_tiles * part / parts;
  const int tiles = all_tiles * (part + 1) / parts - first_tile;

  const Gatherer<T> gatherer(job, first_row, first_column, group);
  const Gatherer<T> earlier(before, first_row, first_column, 0);
  const auto fetch_weights = [&](int tile, float* stage) {
    if (kFusion != Fusion::shortcut || tile < own_tiles)
      return gatherer.fetch_weights(at.weights, tile, stage);
    earlier.fetch_weights(of_before.weights, tile - own_tiles, stage);
  };
  const auto fetch_values = [&](int tile, float* stage) {
    if (kFusion == Fusion::depthwise) return earlier.compute_values(of_before, tile, stage);
    if (kFusion == Fusion::none || tile < own_tiles)
      return gatherer.fetch_values(at.input, tile, stage);
    earlier.fetch_values(of_before.input, tile - own_tiles, stage);
  };
  for (int tile = 0; tile < min(tiles, T::kStages - 1); ++tile)
    fetch_weights(first_tile + tile, ring + tile * T::kStageFloats);
  await_previous();
  for (int tile = 0; tile < T::kStages - 1; ++tile) {
    if (tile < tiles) fetch_values(first_tile + tile, ring + tile * T::kStageFloats);
    end_stage();
  }

  // The two threads of a pair have the same columns, so they read the same weights. Threads two
  // apart have the same rows, so they read the same input values.
  const int slice = threadIdx.x / (T::kDown * T::kAcross);
  const int member = threadIdx.x % (T::kDown * T::kAcross);
  const int row = member % 2 + member / (2 * T::kAcross) * 2;
  const int column = member / 2 % T::kAcross * 4;
  const int first_channel = group * job.columns + first_column;
  const auto exists = [&](int down, int across) {
    return first_row + down < job.rows && first_column + across < job.columns;
  };
  const auto place = [&](int down, int across) {
    return output + ((first_row + down) * job.out.channels + first_channel + across);
  };
  const auto finish = [&](Four sum, int down, int across) {
    if (exists(down, across)) sum.clamped(job.lowest, job.highest).store(place(down, across));
  };

  Four sums[T::kOwnRows][T::kOwnFours];
#pragma unroll
  for (int j = 0; j < T::kOwnFours; ++j) {
    const int across = column + j * T::kAcross * 4;
    const bool starts = part == 0 && slice == 0 && exists(0, across);
    Four bias = starts ? Four::load_or_zero(at.bias, first_channel + across) : Four{};
    if (kFusion == Fusion::shortcut && starts)
      bias.add(1, Four::load_or_zero(of_before.bias, first_channel + across));
#pragma unroll
    for (int i = 0; i < T::kOwnRows; ++i) {
      const int down = row + i * T::kDown;
      sums[i][j] = kFusion == Fusion::none && job.residual && starts && exists(down, across)
                       ? Four::load(place(down, across))
                       : Four{};
      sums[i][j].add(1, bias);
    }
  }

  const int own_depth = slice * (T::kDepth / T::kSlices);
  for (int tile = 0, full = 0, spare = T::kStages - 1; tile < tiles; ++tile) {
    await_stage<T::kStages - 2>();
    __syncthreads();
    if (const int next = tile + T::kStages - 1; next < tiles) {
      fetch_values(first_tile + next, ring + spare * T::kStageFloats);
      fetch_weights(first_tile + next, ring + spare * T::kStageFloats);
    }
    end_stage();
    const float* stage = ring + full * T::kStageFloats;
    multiply_stage<T>(stage + row * T::kRowStride + own_depth,
                      stage + T::kRows * T::kRowStride + own_depth * T::kColumns + column, sums);
    spare = full;
    full = full + 1 == T::kStages ? 0 : full + 1;
  }

  if constexpr (T::kSlices > 1) __syncthreads();
#pragma unroll
  for (int i = 0; i < T::kOwnRows; ++i) {
#pragma unroll
    for (int j = 0; j < T::kOwnFours; ++j) {
      const int down = row + i * T::kDown;
      const int across = column + j * T::kAcross * 4;
      if constexpr (T::kSlices == 1) {
        finish(sums[i][j], down, across);
      } else {
        sums[i][j].store(ring + (slice * T::kRows + down) * T::kSumStride + across);
      }
    }
  }
  if constexpr (T::kSlices > 1) add_up_slices<T>(ring, part, parts, finish);
}

}  // namespace bench::kernels::cuda::tiled
