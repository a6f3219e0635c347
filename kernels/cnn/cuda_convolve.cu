// A convolution as an implicit GEMM, a matrix product whose left operand is never written out. The
// product has a row for each output pixel and a column for each output channel, and its depth (the
// inner dimension) runs over the window's taps and the input channels. Activations are stored as
// [image, y, x, channel] and weights as [depth, column]. The FMA rate bounds the speed for a large
// batch, and latency does for a small one.
//
// A block computes one tile of the output, and gathers the operands into a ring buffer of pipeline
// stages in shared memory. When there would be too few tiles to fill the GPU, smaller tiles are
// used, and the block's threads form slices that each sum a part of the depth (split-K). The
// accumulators start from the bias and the residual, so that loading those overlaps with loading
// the first stage.
#include "kernels/cnn/cuda.hpp"
#include "kernels/common/cuda_floats.cuh"
#include "kernels/common/cuda_launch.cuh"

namespace bench::kernels::cuda {
namespace {

using Four = Floats<4>;

// Divides by multiplying with a precomputed reciprocal. The result is exact as long as the dividend
// times the divisor is under 2^31.
class Divisor {
 public:
  explicit Divisor(int value) : inverse_(static_cast<unsigned>(ceil_div(1LL << 31, value))) {}
  __device__ int divide(int dividend) const { return __umulhi(2 * dividend, inverse_); }

 private:
  unsigned inverse_;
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

// Starts an asynchronous copy of four floats into shared memory, or writes zeros if they are not
// `present`. Before Ampere the copy is synchronous.
__device__ void start_copy(float* to, const float* array, int index, bool present) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
               "l"(array + (present ? index : 0)), "r"(present ? 16 : 0)
               : "memory");
#else
  (present ? Four::load(array + index) : Four{}).store(to);
#endif
}

__device__ void end_stage() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

template <int kLater>
__device__ void await_stage() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(kLater) : "memory");
#endif
  __syncthreads();
}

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
    const int tap = job_.by_channels.divide(depth);
    const int y = job_.by_window.divide(tap);
    const int x = tap - y * job_.window_width;
    const int offset =
        (y * job_.in.width + x) * job_.in.channels + depth - tap * job_.group_channels;
    float* to = stage + threadIdx.x / kPerRow * T::kRowStride + threadIdx.x % kPerRow * 4;
#pragma unroll
    for (int i = 0; i < kValueLoads; ++i) {
      const bool inside = (static_cast<unsigned>(top_[i] + y) < job_.in.height) &
                          (static_cast<unsigned>(left_[i] + x) < job_.in.width);
      start_copy(to + i * kRowsAtOnce * T::kRowStride, input, corner_[i] + offset,
                 inside & (depth < job_.depth));
    }
  }

  __device__ void fetch_weights(const float* weights, int tile, float* stage) const {
    float* to = stage + T::kRows * T::kRowStride + threadIdx.x * 4;
#pragma unroll
    for (int i = 0; i < T::kDepth / kLinesAtOnce; ++i) {
      const int depth = tile * T::kDepth + threadIdx.x / kPerLine + i * kLinesAtOnce;
      start_copy(to + i * T::kThreads * 4, weights, depth * job_.out.channels + column_,
                 has_column_ & (depth < job_.depth));
    }
  }

 private:
  static constexpr int kPerRow = T::kDepth / 4;
  static constexpr int kRowsAtOnce = T::kThreads / kPerRow;
  static constexpr int kValueLoads = T::kRows / kRowsAtOnce;
  static constexpr int kPerLine = T::kColumns / 4;
  static constexpr int kLinesAtOnce = T::kThreads / kPerLine;
  static_assert(T::kRows % kRowsAtOnce == 0 && T::kDepth % kLinesAtOnce == 0);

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

template <class T>
__global__ void __launch_bounds__(T::kThreads, T::kBlocksAtOnce)
    convolve_tiles(const Convolution job, const LayerOperands at) {
  extern __shared__ __align__(16) float convolution_ring[];
  float* ring = convolution_ring;
  const unsigned column_tiles = (job.columns + T::kColumns - 1) / T::kColumns;
  const int first_column = blockIdx.x % column_tiles * T::kColumns;
  const int group = blockIdx.x / column_tiles % job.groups;
  const int first_row = blockIdx.x / column_tiles / job.groups * T::kRows;
  const int tiles = (job.depth + T::kDepth - 1) / T::kDepth;

  const Gatherer<T> gatherer(job, first_row, first_column, group);
  for (int tile = 0; tile < min(tiles, T::kStages - 1); ++tile)
    gatherer.fetch_weights(at.weights, tile, ring + tile * T::kStageFloats);
  await_previous();
  for (int tile = 0; tile < T::kStages - 1; ++tile) {
    if (tile < tiles) gatherer.fetch_values(at.input, tile, ring + tile * T::kStageFloats);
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
    return at.output + ((first_row + down) * job.out.channels + first_channel + across);
  };
  const auto finish = [&](Four sum, int down, int across) {
    if (exists(down, across)) sum.clamped(job.lowest, job.highest).store(place(down, across));
  };

  Four sums[T::kOwnRows][T::kOwnFours];
#pragma unroll
  for (int j = 0; j < T::kOwnFours; ++j) {
    const int across = column + j * T::kAcross * 4;
    const bool starts = slice == 0 && exists(0, across);
    const Four bias = starts ? Four::load_or_zero(at.bias, first_channel + across) : Four{};
#pragma unroll
    for (int i = 0; i < T::kOwnRows; ++i) {
      const int down = row + i * T::kDown;
      sums[i][j] =
          job.residual && starts && exists(down, across) ? Four::load(place(down, across)) : Four{};
      sums[i][j].add(1, bias);
    }
  }

  const int own_depth = slice * (T::kDepth / T::kSlices);
  for (int tile = 0, full = 0, spare = T::kStages - 1; tile < tiles; ++tile) {
    await_stage<T::kStages - 2>();
    if (const int next = tile + T::kStages - 1; next < tiles) {
      gatherer.fetch_values(at.input, next, ring + spare * T::kStageFloats);
      gatherer.fetch_weights(at.weights, next, ring + spare * T::kStageFloats);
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
  if constexpr (T::kSlices > 1) {
    __syncthreads();
    for (int i = threadIdx.x * 4; i < T::kRows * T::kColumns; i += T::kThreads * 4) {
      const int down = i / T::kColumns;
      const int across = i % T::kColumns;
      Four total{};
#pragma unroll
      for (int part = 0; part < T::kSlices; ++part)
        total.add(1, Four::load(ring + (part * T::kRows + down) * T::kSumStride + across));
      finish(total, down, across);
    }
  }
}

template <class T>
void add_plan(LayerPlans& plans, const Layer& layer, const Convolution& job, void* stream) {
  constexpr std::size_t kBytes = T::kSharedFloats * sizeof(float);
  if (kBytes > most_shared_bytes()) return;
  const std::int64_t blocks =
      ceil_div(job.rows, T::kRows) * ceil_div(job.columns, T::kColumns) * job.groups;
  plans.push_back({"ours",
                   [=](const LayerOperands& at) {
                     launch({"convolve_tiles", blocks, T::kThreads, stream, kBytes, Start::early},
                            convolve_tiles<T>, job, at);
                   },
                   weights_by_tap(layer)});
}

template <class... Tilings>
LayerPlans plans_with(const Layer& layer, const Convolution& job, void* stream) {
  LayerPlans plans;
  (add_plan<Tilings>(plans, layer, job, stream), ...);
  return plans;
}

}  // namespace

LayerPlans convolution_plans(const Layer& layer, int batch, void* stream) {
  const Layer seen = staged(layer);
  const int channels = seen.in.channels / layer.groups;
  const int columns = layer.out.channels / layer.groups;
  if (!layer.has_filter() || channels % 4 != 0 || columns % 4 != 0 ||
      (seen.depth() + 256) * std::max({channels, layer.window_width(), layer.out.channels}) >
          INT32_MAX) {
    return {};
  }
  const Convolution job{seen.in,
                        layer.out,
                        layer.window_width(),
                        layer.stride,
                        layer.padding,
                        layer.groups,
                        channels,
                        static_cast<int>(batch * layer.out.pixels()),
                        columns,
                        static_cast<int>(seen.depth()),
                        Divisor(channels),
                        Divisor(layer.window_width()),
                        layer.residual,
                        lowest_of(layer.activation),
                        highest_of(layer.activation)};
  // The tilings are ordered from the most rows to the fewest. Wider tiles, and more accumulators
  // per thread, were no faster on an H100.
  return plans_with<Tiling<128, 64, 16, 8, 8, 1, 3, 3>,  //
                    Tiling<64, 64, 32, 8, 8, 2, 3, 3>,   //
                    Tiling<32, 64, 64, 8, 8, 4, 3, 2>,   //
                    Tiling<32, 32, 64, 4, 4, 4, 3, 2>,   //
                    Tiling<16, 32, 64, 4, 4, 8, 4, 2>,   //
                    Tiling<8, 32, 128, 4, 4, 16, 4, 2>>(layer, job, stream);
}

}  // namespace bench::kernels::cuda
