// A thin matrix product, as in the decoding of a language model, as a streamed product (see
// cuda_streamed.cuh) in split arithmetic. The small operand is packed. The large one is read only
// once, and split as it is loaded, so memory bandwidth bounds the speed. If b is the large one, the
// job computes the transpose of c.
#pragma once

#include "kernels/gemm/cuda_streamed.cuh"

namespace bench::kernels::cuda::streamed {

/// The large operand is stored as [depth, rows] if `kDepthMajor`, and otherwise as [rows, depth].
template <bool kDepthMajor>
struct ThinJob {
  using Value = float;
  static constexpr bool kHasConstantColumns = false;
  static constexpr int kTileDepth = kLineBytes / sizeof(float);

  Extent extent;
  int depth;
  const float* large;
  const char* packed;
  float* c;
  std::int64_t per_row;  ///< The strides of c.
  std::int64_t per_column;
  bool backwards = false;  ///< The blocks take the tiles from the last to the first.

  __device__ const char* packed_line(std::int64_t line) const { return packed + line * kLineBytes; }

  class Output {
   public:
    __device__ Output(const ThinJob& job, int /*group*/, int row, int column)
        : job_(job), row_(row), column_(column) {}

    __device__ Floats<4> bias(int /*across*/) const { return {}; }
    __device__ bool accumulates() const { return false; }
    __device__ uint4 earlier(int /*down*/, int /*across*/) const { return {}; }

    __device__ void store(int down, int across, const Floats<4>& sums) const {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const int column = column_ + across + i;
        if (column < job_.extent.columns)
          job_.c[(row_ + down) * job_.per_row + column * job_.per_column] = sums.at[i];
      }
    }

   private:
    const ThinJob& job_;
    int row_;
    int column_;
  };

  class Rows {
   public:
    __device__ Rows(const ThinJob& job, int /*group*/, int first_row)
        : job_(job),
          row_(first_row + down()),
          first_(job.large + (kDepthMajor ? std::int64_t{along()} * job.extent.rows + row_
                                          : std::int64_t{row_} * job.depth + along())) {}

    __device__ void fetch(int tile, char* lines) const {
      constexpr int kDownEach = kDepthMajor ? 0 : 4;
      constexpr int kAlongEach = kDepthMajor ? 8 : 0;
      const std::int64_t per_depth = kDepthMajor ? job_.extent.rows : 1;
      const float* from = first_ + tile * kTileDepth * per_depth;
#pragma unroll
      for (int i = 0; i < 4;
           ++i, from += kAlongEach * per_depth + kDownEach * std::int64_t{job_.depth}) {
        const int own_down = down() + i * kDownEach;
        const int own_along = along() + i * kAlongEach;
        const bool present = (row_ + i * kDownEach < job_.extent.rows) &
                             (tile * kTileDepth + own_along < job_.depth);
        start_copy(
            lines + (kDepthMajor ? turned(own_down, own_along) : swizzled(own_down, own_along / 4)),
            present ? from : job_.large, present);
      }
    }

    __device__ Fragments read(const char* lines) const {
      if constexpr (!kDepthMajor) return Fragments::load(lines);
      const auto at = [&](int down, int along) {
        const int lane = threadIdx.x % 32;
        return *reinterpret_cast<const unsigned*>(lines +
                                                  turned(down + lane / 4, along + lane % 4));
      };
      Fragments values;
#pragma unroll
      for (int i = 0; i < 4; ++i)
        values.step[i] = {at(0, 8 * i), at(8, 8 * i), at(0, 8 * i + 4), at(8, 8 * i + 4)};
      return values;
    }

   private:
    // The row and the depth, within a tile, of the first of the four chunks that this lane copies.
    __device__ static int down() {
      return kDepthMajor ? threadIdx.x % 4 * 4 : threadIdx.x % 32 / 8;
    }
    __device__ static int along() {
      return kDepthMajor ? threadIdx.x % 32 / 4 : threadIdx.x % 8 * 4;
    }

    // The byte offset of a value in a tile that is stored as [depth, rows]. The halves of every
    // other pair of depths are exchanged, which avoids bank conflicts.
    __device__ static unsigned turned(unsigned down, unsigned along) {
      return (along * kWarpRows + (down ^ along / 2 % 2 * 8)) * sizeof(float);
    }

    const ThinJob& job_;
    int row_;
    const float* first_;
  };
};

/// This is defined for Hopper in cuda_thin_sm90a.cu.
template <bool kDepthMajor>
Variants<ThinJob<kDepthMajor>> hopper_variants(const ThinJob<kDepthMajor>& job, void* stream);

}  // namespace bench::kernels::cuda::streamed
