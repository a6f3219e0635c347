// One step of a recurrent layer, for eight rows of the batch: the product of a *sheet* [8, width]
// in shared memory and a matrix [width, width] that the block holds from step to step. The rows of
// a batch are independent, so a block can take its eight through every step alone.
//
// An engine does that product, either with FMAs or on tensor cores. Either way a block has twice as
// many threads as the padded width, and each thread *owns* four values of a sheet. A step is
//   __syncthreads();  add_product(sums, sheet, matrix);  own = total(sums);  publish(other, own);
// An engine can also sum the gradient of the matrix, which is an outer product for each row.
#pragma once

#include "kernels/common/cuda_async.cuh"
#include "kernels/gemm/cuda_fragments.cuh"

namespace bench::kernels::cuda::step {

inline constexpr int kRows = 8;
inline constexpr int kOwn = 4;
using Own = Floats<kOwn>;

/// A thread's share of the matrix, in words of 16 bytes. What its registers have no room for is in
/// shared memory.
template <int kWidth>
class Held {
 public:
  static constexpr int kWords = kWidth / 8;
  static constexpr int kInRegisters = kWidth <= 192 ? kWords : 16;
  static constexpr std::size_t kSharedBytes = (kWords - kInRegisters) * 2 * kWidth * sizeof(uint4);

  __device__ explicit Held(uint4* shared = nullptr) : shared_(shared) {}

  __device__ uint4 get(int i) const { return i < kInRegisters ? words_[i] : shared_[place(i)]; }
  __device__ void set(int i, uint4 word) {
    (i < kInRegisters ? words_[i] : shared_[place(i)]) = word;
  }

 private:
  __device__ static int place(int i) { return (i - kInRegisters) * 2 * kWidth + threadIdx.x; }

  uint4 words_[kInRegisters];
  uint4* shared_;
};

/// A square matrix in global memory, padded with zeros.
struct Square {
  const float* values;
  int width;

  __device__ float at(int row, int column) const {
    return row < width && column < width ? values[row * width + column] : 0;
  }
};

/// A thread owns four units of one row. In the product it has the same four units of all the rows,
/// over an eighth of the depth, so the eight partial sums then meet in shared memory.
template <int kPadded>
class Fma {
  static constexpr int kGroups = kPadded / kOwn;  // A thread's units are this far apart.
  static constexpr int kFours = kGroups / kRows;  // Its part of a row of a sheet.

 public:
  static constexpr int kWidth = kPadded;
  static constexpr int kOwnRows = 1;
  static constexpr int kOwnUnits = 4;
  static constexpr int kShares = 1;
  static constexpr bool kHasShortSteps = kWidth <= 64;
  static constexpr bool kNeedsLeftSheet = true;  ///< In `add_outer`.

  using Sheet = Own[kRows][kGroups];
  using Room = Sheet[kRows];
  struct Sums {
    float at[kRows][kOwn] = {};
  };
  struct Gradient {
    float at[kFours * kOwn][kOwn] = {};
  };

  /// A thread's values are ordered by unit, and then by row.
  __device__ static int row(int /*i*/) { return part(); }
  __device__ static int unit(int i) { return group() + i * kGroups; }

  __device__ static void load(Square from, Held<kWidth>& matrix) {
#pragma unroll
    for (int p = 0; p < kFours * kOwn; ++p) {
      const auto bits = [&](int i) { return __float_as_uint(from.at(unit_at(p), unit(i))); };
      matrix.set(p, {bits(0), bits(1), bits(2), bits(3)});
    }
  }

  __device__ static void publish(Sheet& sheet, const Own& own) { sheet[part()][group()] = own; }

  __device__ static void add_product(Sums& sums, const Sheet& sheet, const Held<kWidth>& matrix) {
#pragma unroll
    for (int four = 0; four < kFours; ++four) {
      uint4 words[kOwn];
#pragma unroll
      for (int p = 0; p < kOwn; ++p) words[p] = matrix.get(four * kOwn + p);
#pragma unroll
      for (int first = 0; first < kRows; first += kOwn) {
        Own values[kOwn];
#pragma unroll
        for (int r = 0; r < kOwn; ++r) values[r] = sheet[first + r][part() * kFours + four];
#pragma unroll
        for (int p = 0; p < kOwn; ++p) {
          const Own column{{values[0].at[p], values[1].at[p], values[2].at[p], values[3].at[p]}};
          add_block(sums.at + first, column,
                    {{__uint_as_float(words[p].x), __uint_as_float(words[p].y),
                      __uint_as_float(words[p].z), __uint_as_float(words[p].w)}});
        }
      }
    }
  }

  /// The whole block must call this.
  __device__ static Own total(const Sums& sums, Room& room) {
#pragma unroll
    for (int r = 0; r < kRows; ++r)
      room[part()][r][group()] = {{sums.at[r][0], sums.at[r][1], sums.at[r][2], sums.at[r][3]}};
    __syncthreads();
    Own own = room[0][part()][group()];
#pragma unroll
    for (int other = 1; other < kRows; ++other) own.add(1, Own(room[other][part()][group()]));
    return own;
  }

  /// Adds left' * right to the gradient. `left` is given both as published and as it is owned.
  __device__ static void add_outer(Gradient& gradient, const Sheet& left, const Own& /*own_left*/,
                                   const Sheet& right) {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const Own factors = right[r][group()];
#pragma unroll
      for (int four = 0; four < kFours; ++four)
        add_block(gradient.at + four * kOwn, Own(left[r][part() * kFours + four]), factors);
    }
  }

  /// Calls `visit(row, column, value)` for the thread's share of the gradient.
  template <class Visit>
  __device__ static void for_each(const Gradient& gradient, const Visit& visit) {
#pragma unroll
    for (int i = 0; i < kFours * kOwn * kOwn; ++i)
      visit(unit_at(i / kOwn), unit(i % kOwn), gradient.at[i / kOwn][i % kOwn]);
  }

  /// Sums over the units of a row that the warp owns. That gives the `share()`th of the row's
  /// `kShares` sums. The width must be a power of two, up to 128.
  __device__ static float sum_over_units(float value) { return sum_over_lanes(value, kGroups); }
  __device__ static int share() { return 0; }
  __device__ static bool leads_share() { return group() == 0; }

 private:
  __device__ static int group() { return threadIdx.x % kGroups; }
  __device__ static int part() { return threadIdx.x / kGroups; }

  // Adds an outer product to 4 x 4 sums.
  __device__ static void add_block(float (*sums)[kOwn], const Own& column, const Own& row) {
#pragma unroll
    for (int n = 0; n < kOwn * kOwn; ++n)
      sums[n / kOwn][n % kOwn] =
          fmaf(column.at[n / kOwn], row.at[n % kOwn], sums[n / kOwn][n % kOwn]);
  }

  // The unit of the `p`th value in the thread's part of a row.
  __device__ static int unit_at(int p) { return part() * kFours + p / kOwn + p % kOwn * kGroups; }
};

/// Computes the transposed product, so that the eight rows are the narrow side of an `mma`
/// instruction. A warp has 16 units. Every value is split into two bfloat16 parts, and the product
/// is high * high + high * low + low * high. The members mean the same as those of `Fma`.
template <int kPadded>
class Tensor {
 public:
  static constexpr int kWidth = kPadded;
  static constexpr int kOwnRows = 2;
  static constexpr int kOwnUnits = 2;
  static constexpr int kShares = kWidth / 16;
  static constexpr bool kHasShortSteps = true;
  static constexpr bool kNeedsLeftSheet = false;

  /// The eight rows of a unit fill 16 bytes.
  struct Sheet {
    uint4 high[kWidth];
    uint4 low[kWidth];
  };
  struct Room {};
  /// The three products are summed apart, so that none waits for another.
  struct Sums {
    float at[3][kOwn] = {};
  };
  struct Gradient {
    float at[kWidth / 8][kOwn] = {};
  };

  __device__ static int row(int i) { return threadIdx.x % 4 * 2 + i; }
  __device__ static int unit(int i) { return threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + 8 * i; }

  __device__ static void load(Square from, Held<kWidth>& matrix) {
#pragma unroll
    for (int k = 0; k < kWidth / 16; ++k) {
      const auto split = [&](int i, unsigned& high, unsigned& low) {
        const int depth = 16 * k + i / 2 * 8 + row(0);
        split_pair(from.at(depth, unit(i % 2)), from.at(depth + 1, unit(i % 2)), high, low);
      };
      uint4 high;
      uint4 low;
      split(0, high.x, low.x);
      split(1, high.y, low.y);
      split(2, high.z, low.z);
      split(3, high.w, low.w);
      matrix.set(k, high);
      matrix.set(kWidth / 16 + k, low);
    }
  }

  __device__ static void publish(Sheet& sheet, const Own& own) {
#pragma unroll
    for (int i = 0; i < kOwnUnits; ++i) {
      unsigned high;
      unsigned low;
      split_pair(own.at[2 * i], own.at[2 * i + 1], high, low);
      reinterpret_cast<unsigned*>(sheet.high + unit(i))[threadIdx.x % 4] = high;
      reinterpret_cast<unsigned*>(sheet.low + unit(i))[threadIdx.x % 4] = low;
    }
  }

  __device__ static void add_product(Sums& sums, const Sheet& sheet, const Held<kWidth>& matrix) {
    const auto multiply = [&](int k, uint2 high, uint2 low) {
      multiply_fragments<Half>(matrix.get(k), high, sums.at[0]);
      multiply_fragments<Half>(matrix.get(k), low, sums.at[1]);
      multiply_fragments<Half>(matrix.get(kWidth / 16 + k), high, sums.at[2]);
    };
#pragma unroll
    for (int k = 0; k < kWidth / 16; k += 2) {
      const uint4 high = load_squares<true>(shared_address(sheet.high + 16 * k + threadIdx.x % 32));
      const uint4 low = load_squares<true>(shared_address(sheet.low + 16 * k + threadIdx.x % 32));
      multiply(k, {high.x, high.y}, {low.x, low.y});
      multiply(k + 1, {high.z, high.w}, {low.z, low.w});
    }
  }

  __device__ static Own total(const Sums& sums, Room& /*room*/) {
    Own own;
#pragma unroll
    for (int i = 0; i < kOwn; ++i) own.at[i] = sums.at[0][i] + (sums.at[1][i] + sums.at[2][i]);
    return own;
  }

  __device__ static void add_outer(Gradient& gradient, const Sheet& /*left*/, const Own& own_left,
                                   const Sheet& right) {
    uint2 high;
    uint2 low;
    split_pair(own_left.at[0], own_left.at[1], high.x, low.x);
    split_pair(own_left.at[2], own_left.at[3], high.y, low.y);
    const int lane = threadIdx.x % 32;
    const uint4* own = (lane / 8 % 2 == 0 ? right.high : right.low) + lane / 16 * 8 + lane % 8;
#pragma unroll
    for (int n = 0; n < kWidth / 8; n += 2) {
      const uint4 parts = load_squares<false>(shared_address(own + 8 * n));
      const auto multiply = [&](uint2 left, unsigned first, unsigned second) {
        multiply_shallow_fragments(left, first, gradient.at[n]);
        multiply_shallow_fragments(left, second, gradient.at[n + 1]);
      };
      multiply(low, parts.x, parts.z);
      multiply(high, parts.y, parts.w);
      multiply(high, parts.x, parts.z);
    }
  }

  template <class Visit>
  __device__ static void for_each(const Gradient& gradient, const Visit& visit) {
#pragma unroll
    for (int i = 0; i < kWidth / 8 * kOwn; ++i)
      visit(unit(i / 2 % 2), i / kOwn * 8 + row(i % 2), gradient.at[i / kOwn][i % kOwn]);
  }

  __device__ static float sum_over_units(float value) { return sum_over_lanes(value, 32, 4); }
  __device__ static int share() { return threadIdx.x / 32; }
  __device__ static bool leads_share() { return threadIdx.x % 32 < 4; }

 private:
  using Half = __nv_bfloat16;
};

/// Where a thread's own values are in a row-major matrix [rows, width], from the first of its
/// block's rows on.
template <class Engine>
class OwnPlaces {
 public:
  using ByRow = Floats<Engine::kOwnRows>;

  __device__ OwnPlaces(std::int64_t rows_left, int width)
      : rows_(static_cast<int>(min(rows_left, std::int64_t{kRows}))), width_(width) {
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      offsets_[i] =
          has(i) ? Engine::row(i % Engine::kOwnRows) * width + Engine::unit(i / Engine::kOwnRows)
                 : 0;
    }
  }

  __device__ bool has_row(int i) const { return Engine::row(i) < rows_; }

  /// A place outside the matrix is given its first value, which spares the load a condition.
  __device__ Own load(const float* from) const {
    Own own;
#pragma unroll
    for (int i = 0; i < kOwn; ++i) own.at[i] = from[offsets_[i]];
    return own;
  }

  /// The same for a vector that has a value for each row.
  __device__ ByRow load_column(const float* from) const {
    ByRow own;
#pragma unroll
    for (int i = 0; i < Engine::kOwnRows; ++i)
      own.at[i] = from[static_cast<unsigned>(has_row(i) ? Engine::row(i) : 0)];
    return own;
  }

  /// Zeroes the values whose places are outside the matrix.
  __device__ Own inside(Own own) const {
#pragma unroll
    for (int i = 0; i < kOwn; ++i) own.at[i] = has(i) ? own.at[i] : 0;
    return own;
  }

  __device__ void store(float* to, const Own& own) const {
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      if (has(i)) to[offsets_[i]] = own.at[i];
    }
  }

  /// Has the block's rows brought into the L2 cache, since a step is too short to wait for memory.
  __device__ void prefetch(const float* from, bool exists) const {
    prefetch_to_l2(from + kOwn * threadIdx.x, exists && kOwn * threadIdx.x < rows_ * width_);
  }

 private:
  __device__ bool has(int i) const {
    return has_row(i % Engine::kOwnRows) && Engine::unit(i / Engine::kOwnRows) < width_;
  }

  int rows_;
  int width_;
  unsigned offsets_[kOwn];
};

/// Calls `use` with the engine of the first of the widths that `width` fits in, or of the last.
template <int kWidth, int... kWider, class Use>
void with_engine(bool on_tensor_cores, std::int64_t width, const Use& use) {
  if constexpr (sizeof...(kWider) > 0) {
    if (width > kWidth) return with_engine<kWider...>(on_tensor_cores, width, use);
  }
  on_tensor_cores ? use(Tensor<kWidth>()) : use(Fma<kWidth>());
}

}  // namespace bench::kernels::cuda::step
