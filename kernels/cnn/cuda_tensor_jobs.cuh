// A convolution as a streamed product (see cuda_streamed.cuh) whose left operand is never written
// out: an implicit GEMM. The product has a row for each output pixel and a column for each output
// channel, and its depth runs over the window's taps and the input channels. Values are stored as
// [image, y, x, channel]. The sums start from the bias and the residual.
#pragma once

#include "kernels/cnn/cnn.hpp"
#include "kernels/gemm/cuda_streamed.cuh"

namespace bench::kernels::cuda::streamed {

/// The top left tap of the window of one output pixel. It may lie in the padding.
struct Corner {
  int offset;
  unsigned inside;  ///< A bit for each row of the window that is in the image, and for each column.

  static constexpr int kWidestWindow = 15;
  static constexpr unsigned kNoTap = 1 << kWidestWindow;

  __device__ static unsigned bits_of_tap(unsigned y, unsigned x) { return 1 << y | 0x10000 << x; }
  __device__ bool has(unsigned tap_bits) const { return (~inside & tap_bits) == 0; }

  __device__ Corner of_lane(int lane) const {
    return {__shfl_sync(kWholeWarp, offset, lane), __shfl_sync(kWholeWarp, inside, lane)};
  }
};

/// How a layer's window moves over its input.
struct Window {
  Volume in;
  int stride;
  int padding;
  int depth;
  int pixels;  ///< Of the output, in the whole batch.
  Divisor side;
  Divisor group_channels;
  Divisor out_width;
  Divisor out_height;

  /// A dense layer is taken as a 1 x 1 convolution of one pixel that holds its whole input.
  static Window of(const Layer& layer, int batch) {
    const auto depth = static_cast<int>(layer.depth());
    const Volume in = layer.is_global() ? Volume{depth, 1, 1} : layer.in;
    return {in,
            layer.stride,
            layer.padding,
            depth,
            static_cast<int>(batch * layer.out.pixels()),
            Divisor(layer.window),
            Divisor(in.channels / layer.groups),
            Divisor(layer.out.width),
            Divisor(layer.out.height)};
  }

  /// Returns the corner of one of a warp's rows, in which 16 lanes differ.
  __device__ Corner corner_from(int first_row) const {
    const int pixel = first_row + threadIdx.x % kWarpRows;
    const auto [line, out_x] = out_width.divide(pixel);
    const auto [image, out_y] = out_height.divide(line);
    const int y = out_y * stride - padding;
    const int x = out_x * stride - padding;
    const auto bits_inside = [&](int first, int size) {
      return ((1U << min(size - first, static_cast<int>(side.value()))) - 1) &
             ~0U << max(-first, 0);
    };
    return {static_cast<int>(((image * in.height + y) * in.width + x) * in.channels),
            pixel < pixels ? bits_inside(y, in.height) | bits_inside(x, in.width) << 16 : 0};
  }
};

/// Gathers the windows of a warp's rows. Eight lanes copy the tile of one row, so each lane serves
/// four rows.
template <class Value>
class WindowGatherer {
 public:
  __device__ WindowGatherer(const Window& window, int first_row) {
    const Corner own = window.corner_from(first_row);
#pragma unroll
    for (int i = 0; i < 4; ++i) corners_[i] = own.of_lane(threadIdx.x % 32 / 8 + 4 * i);
  }

  __device__ void fetch(const Window& window, const Value* input, int tile, char* lines) const {
    const unsigned depth = (tile * kLineBytes + threadIdx.x % 8 * kChunkBytes) / sizeof(Value);
    const auto [tap, channel] = window.group_channels.divide(depth);
    const auto [y, x] = window.side.divide(tap);
    const unsigned offset = (y * window.in.width + x) * window.in.channels + channel;
    const unsigned tap_bits = depth < window.depth ? Corner::bits_of_tap(y, x) : Corner::kNoTap;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const bool present = corners_[i].has(tap_bits);
      // Rows that are eight apart are swizzled alike.
      start_copy(lines + swizzled(threadIdx.x % 32 / 8 + i % 2 * 4, threadIdx.x % 8) +
                     i / 2 * kSwizzleBytes,
                 input + (present ? corners_[i].offset + offset : 0), present);
    }
  }

 private:
  Corner corners_[4];
};

/// What the jobs have in common, which is the layer's weights and its output.
template <class Stored>
struct LayerJob {
  using Value = Stored;
  using Piece = Floats<kChunkBytes / sizeof(Value)>;
  static constexpr bool kHasConstantColumns = true;

  Extent extent;
  bool backwards;
  bool residual;
  bool has_float32_output;
  float lowest;
  float highest;
  const char* weights;
  const float* bias;
  void* output;

  __device__ const char* packed_line(std::int64_t line) const {
    return weights + line * kLineBytes;
  }

  class Output {
   public:
    __device__ Output(const LayerJob& job, int group, int row, int column)
        : job_(job), row_(row), channel_(group * job.extent.columns + column) {}

    __device__ Piece bias(int across) const { return Piece::load(job_.bias + channel_ + across); }
    __device__ bool accumulates() const { return job_.residual; }

    __device__ uint4 earlier(int down, int across) const {
      return *reinterpret_cast<const uint4*>(place<Value>(down) + across);
    }

    __device__ void store(int down, int across, const Piece& sums) const {
      const Piece values = sums.clamped(job_.lowest, job_.highest);
      if (std::is_same_v<Value, float> || job_.has_float32_output) {
        values.store(place<float>(down) + across);
      } else {
        values.store(place<Value>(down) + across);
      }
    }

   protected:
    template <class T>
    __device__ T* place(int down) const {
      const unsigned channels = job_.extent.groups * job_.extent.columns;
      return static_cast<T*>(job_.output) + ((row_ + down) * channels + channel_);
    }

    const LayerJob& job_;
    unsigned row_;
    unsigned channel_;
  };
};

template <class Value>
struct ConvolutionJob : LayerJob<Value> {
  Window window;
  const Value* input;

  class Rows {
   public:
    __device__ Rows(const ConvolutionJob& job, int group, int first_row)
        : window_(job.window),
          input_(job.input + group * job.window.group_channels.value()),
          gatherer_(job.window, first_row) {}

    __device__ void fetch(int tile, char* lines) const {
      gatherer_.fetch(window_, input_, tile, lines);
    }
    __device__ Fragments read(const char* lines) const { return Fragments::load(lines); }

   private:
    const Window& window_;
    const Value* input_;
    WindowGatherer<Value> gatherer_;
  };
};

/// A convolution whose residual is the output of another, the shortcut. Their sum is one product,
/// in which the shortcut's depth follows the layer's own.
template <class Value>
struct MergedJob : ConvolutionJob<Value> {
  int own_tiles;
  std::int64_t own_lines;
  Window shortcut_window;
  const Value* shortcut_input;
  const char* shortcut_weights;
  const float* shortcut_bias;

  __device__ const char* packed_line(std::int64_t line) const {
    return line < own_lines ? this->weights + line * kLineBytes
                            : shortcut_weights + (line - own_lines) * kLineBytes;
  }

  class Output : public LayerJob<Value>::Output {
   public:
    using LayerJob<Value>::Output::Output;

    __device__ auto bias(int across) const {
      auto sum = LayerJob<Value>::Output::bias(across);
      const float* other = static_cast<const MergedJob&>(this->job_).shortcut_bias;
      sum.add(1, decltype(sum)::load(other + this->channel_ + across));
      return sum;
    }

    __device__ bool accumulates() const { return false; }
  };

  class Rows {
   public:
    __device__ Rows(const MergedJob& job, int /*group*/, int first_row)
        : job_(job), own_(job.window, first_row), shortcut_(job.shortcut_window, first_row) {}

    __device__ void fetch(int tile, char* lines) const {
      if (tile < job_.own_tiles) return own_.fetch(job_.window, job_.input, tile, lines);
      shortcut_.fetch(job_.shortcut_window, job_.shortcut_input, tile - job_.own_tiles, lines);
    }

    __device__ Fragments read(const char* lines) const { return Fragments::load(lines); }

   private:
    const MergedJob& job_;
    WindowGatherer<Value> own_;
    WindowGatherer<Value> shortcut_;
  };
};

/// A depthwise 3 x 3 convolution and the 1 x 1 convolution after it. The first one's output is
/// computed as it is needed, and never leaves shared memory.
template <class Value>
struct SeparableJob : ConvolutionJob<Value> {
  float inner_lowest;
  float inner_highest;
  const float* depthwise_weights;  ///< [y, x, channel]
  const float* depthwise_bias;

  /// A lane computes four channels of some of the rows.
  class Rows {
   public:
    __device__ Rows(const SeparableJob& job, int /*group*/, int first_row)
        : job_(job), own_(job.window.corner_from(first_row)) {}

    __device__ void fetch(int tile, char* lines) const {
      using Four = Floats<4>;
      constexpr int kTileDepth = kLineBytes / sizeof(Value);
      constexpr int kLanesPerRow = kTileDepth / 4;
      const Volume& in = job_.window.in;
      const int lane = threadIdx.x % 32;
      const int within = lane % kLanesPerRow * 4;
      // The depth's padding has weights of zero, so it may repeat any channel.
      const int channel = min(tile * kTileDepth + within, in.channels - 4);
      const Four bias = Four::load(job_.depthwise_bias + channel);
      Four filter[9];
#pragma unroll
      for (int tap = 0; tap < 9; ++tap)
        filter[tap] = Four::load(job_.depthwise_weights + tap * in.channels + channel);
#pragma unroll 2
      for (int first = 0; first < kWarpRows; first += 32 / kLanesPerRow) {
        const int row = first + lane / kLanesPerRow;
        const Corner corner = own_.of_lane(row);
        Four sum = bias;
#pragma unroll
        for (int tap = 0; tap < 9; ++tap) {
          const int offset = corner.offset + channel + (tap / 3 * in.width + tap % 3) * in.channels;
          sum.add(filter[tap], Four::load_if(corner.has(Corner::bits_of_tap(tap / 3, tap % 3)),
                                             job_.input + offset));
        }
        const int byte = within * sizeof(Value);
        char* to = lines + swizzled(row, byte / kChunkBytes) + byte % kChunkBytes;
        sum.clamped(job_.inner_lowest, job_.inner_highest).store(reinterpret_cast<Value*>(to));
      }
    }

    __device__ Fragments read(const char* lines) const { return Fragments::load(lines); }

   private:
    const SeparableJob& job_;
    Corner own_;
  };
};

/// These are defined for Hopper in cuda_tensor_sm90a.cu.
template <class Value>
Variants<ConvolutionJob<Value>> hopper_variants(const ConvolutionJob<Value>& job, void* stream);
template <class Value>
Variants<MergedJob<Value>> hopper_variants(const MergedJob<Value>& job, void* stream);
template <class Value>
Variants<SeparableJob<Value>> hopper_variants(const SeparableJob<Value>& job, void* stream);

}  // namespace bench::kernels::cuda::streamed
