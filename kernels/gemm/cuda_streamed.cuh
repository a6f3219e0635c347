// A streamed product: c[rows, columns] = a[rows, depth] * b[depth, columns] on tensor cores, where
// b is packed beforehand (see packed_columns.hpp) and a is gathered as it is needed. Convolutions
// and thin matrix products are both of this kind. Sums are float32.
//
// If a has a 16-bit type, it is multiplied as it is. If it is float32, each value is split in
// registers into a high and a low bfloat16 part, which together keep 16 bits and need no scaling.
// The product is then high * high + high * low + low * high. Tensor cores truncate when they
// accumulate, so a split product adds its sums to a rounded total every few tiles.
//
// A block computes one tile of c. Each warp gathers its own 16 rows of a into a ring of stages in
// shared memory, and takes them from there into registers. The warps share only b, so one can
// gather and split while another multiplies. If there are few tiles, the blocks of a cluster each
// take a part of the depth. The bandwidth of shared memory and of the L2 cache bound the speed at
// about three quarters of the tensor cores' rate.
//
// A `Job` has the `Rows` that gather a, and the `Output` that stores c; cuda_thin_job.cuh is the
// simplest. An `Engine` loads b and multiplies: see cuda_mma.cuh for any GPU from Ampere on, and
// cuda_wgmma.cuh for Hopper.
#pragma once

#include <functional>
#include <string>

#include "kernels/common/cuda_async.cuh"
#include "kernels/common/cuda_cluster.cuh"
#include "kernels/common/cuda_divisor.cuh"
#include "kernels/gemm/cuda_fragments.cuh"
#include "kernels/gemm/packed_columns.hpp"

namespace bench::kernels::cuda::streamed {

static_assert(PackedColumns::kLineBytes == kLineBytes && PackedColumns::kChunkBytes == kChunkBytes);
inline constexpr int kWarpRows = 16;

/// `kResident` blocks should fit on a multiprocessor, as far as registers go.
template <int kTileRows, int kTileColumns, int kStageCount, int kResidentBlocks>
struct Tiling {
  static constexpr int kRows = kTileRows;
  static constexpr int kColumns = kTileColumns;
  static constexpr int kStages = kStageCount;
  static constexpr int kResident = kResidentBlocks;
  static constexpr int kWarps = kRows / kWarpRows;
  static constexpr int kThreads = 32 * kWarps;
  static constexpr int kSums = kColumns / 2;  ///< Of each thread.

  /// A stage holds a tile of b, and then each warp's rows of a.
  static constexpr int kStageBytes = (kColumns + kRows) * kLineBytes;
};

/// Independent products of one shape, such as the groups of a convolution.
struct Extent {
  int rows;
  int columns;
  int depth_tiles;
  int groups = 1;
};

/// Consecutive blocks take the parts of the depth, then the tiles of columns, then the groups, and
/// then the tiles of rows. Those that read the same rows of a thus run at the same time.
struct Grid {
  Divisor parts;
  Divisor column_tiles;
  Divisor groups;
  unsigned last_tile;
};

/// A warp's tile of a, in registers. Like a line of b, it is four steps of 16 values or, once it is
/// split, two steps of high parts and two of low parts.
struct Fragments {
  uint4 step[4];

  __device__ static Fragments load(const char* lines) {
    return {{load_fragment(lines, 0), load_fragment(lines, 2), load_fragment(lines, 4),
             load_fragment(lines, 6)}};
  }

  __device__ Fragments split() const {
    Fragments parts;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      uint4& high = parts.step[i];
      uint4& low = parts.step[2 + i];
      split_pair(step[2 * i].x, step[2 * i].z, high.x, low.x);
      split_pair(step[2 * i].y, step[2 * i].w, high.y, low.y);
      split_pair(step[2 * i + 1].x, step[2 * i + 1].z, high.z, low.z);
      split_pair(step[2 * i + 1].y, step[2 * i + 1].w, high.w, low.w);
    }
    return parts;
  }
};

/// Which steps of a and of b are multiplied, for each type of a.
template <class Value>
struct Products {
  static constexpr bool kSplit = std::is_same_v<Value, float>;
  static constexpr int kCount = kSplit ? 6 : 4;
  using Half = std::conditional_t<kSplit, __nv_bfloat16, Value>;

  // The small products come first, while the sums are still small too.
  __device__ static constexpr int step_of_a(int i) { return kSplit ? i < 2 ? i + 2 : i % 2 : i; }
  __device__ static constexpr int step_of_b(int i) { return kSplit ? i % 4 : i; }
};

/// A thread's share of a tile of c. It is handled in pieces, each of the neighbours in one row that
/// fill 16 bytes as `Value`.
template <class Value, class T>
struct Totals {
  static constexpr int kPieceValues = kChunkBytes / sizeof(Value);
  static constexpr int kPieces = T::kSums / kPieceValues;
  using Piece = Floats<kPieceValues>;

  float at[T::kSums];

  /// How far a piece is from the thread's first.
  __device__ static int rows_to(unsigned piece) { return piece % 2 * 8; }
  __device__ static int columns_to(unsigned piece) { return piece / 2 * 4 * kPieceValues; }

  __device__ Piece get(int piece) const {
    Piece values;
#pragma unroll
    for (int i = 0; i < kPieceValues; ++i) values.at[i] = at[index(piece, i)];
    return values;
  }

  __device__ void set(int piece, const Piece& values) {
#pragma unroll
    for (int i = 0; i < kPieceValues; ++i) at[index(piece, i)] = values.at[i];
  }

 private:
  __device__ static constexpr int index(int piece, int i) {
    return (piece / 2 * kPieceValues / 2 + i / 2) * 4 + piece % 2 * 2 + i % 2;
  }
};

// Each block of the cluster puts its totals in its shared memory. It then adds up some of the
// pieces from all the blocks, and passes each to `finish`.
template <class Value, class T, class Finish>
__device__ void add_up_parts(const Totals<Value, T>& totals, char* ring, unsigned part,
                             const Divisor& by_parts, const Finish& finish) {
  const unsigned parts = by_parts.value();
  using Own = Totals<Value, T>;
  constexpr int kFours = Own::kPieceValues / 4;
  const auto place = [&](int piece, int four) {
    return reinterpret_cast<float4*>(ring) + (piece * kFours + four) * T::kThreads + threadIdx.x;
  };
  __syncthreads();
#pragma unroll
  for (int piece = 0; piece < Own::kPieces; ++piece) {
    const auto values = totals.get(piece);
#pragma unroll
    for (int four = 0; four < kFours; ++four) {
      const float* own = values.at + 4 * four;
      *place(piece, four) = {own[0], own[1], own[2], own[3]};
    }
  }
  sync_cluster();
  for (unsigned piece = by_parts.divide(part + threadIdx.x / 32).remainder; piece < Own::kPieces;
       piece += parts) {
    typename Own::Piece sum{};
#pragma unroll 4
    for (unsigned block = 0; block < parts; ++block) {
#pragma unroll
      for (int four = 0; four < kFours; ++four) {
        const float4 other = *in_block(block, place(piece, four));
        float* own = sum.at + 4 * four;
        own[0] += other.x;
        own[1] += other.y;
        own[2] += other.z;
        own[3] += other.w;
      }
    }
    finish(piece, sum);
  }
  sync_cluster();
}

template <class Job, class T, template <class, class> class Engine>
__global__ void __launch_bounds__(T::kThreads, T::kResident)
    multiply_streamed(const __grid_constant__ Job job, const Grid grid) {
  using Value = typename Job::Value;
  using Own = Totals<Value, T>;
  constexpr bool kSplit = Products<Value>::kSplit;
  constexpr int kTilesPerSum = 4;
  constexpr int kAhead = T::kStages - 1;
  extern __shared__ __align__(kSwizzleBytes) char streamed_ring[];
  char* ring = streamed_ring;
  const auto rows_in = [&](int stage) {
    return ring + stage * T::kStageBytes +
           (T::kColumns + threadIdx.x / 32 * kWarpRows) * kLineBytes;
  };

  const Extent& extent = job.extent;
  const auto [corner, part] = grid.parts.divide(blockIdx.x);
  const auto [strip, column_tile] =
      grid.column_tiles.divide(job.backwards ? grid.last_tile - corner : corner);
  const Divisor::Division of_strip = grid.groups.divide(strip);
  const int group = of_strip.remainder;
  const int column = column_tile * T::kColumns;
  const int row = of_strip.quotient * T::kRows + threadIdx.x / 32 * kWarpRows;
  const int first_tile = grid.parts.divide(extent.depth_tiles * part).quotient;
  const int tiles = grid.parts.divide(extent.depth_tiles * (part + 1)).quotient - first_tile;
  // This is where the thread's first piece is.
  const int own_row = row + threadIdx.x % 32 / 4;
  const int own_column = column + threadIdx.x % 4 * Own::kPieceValues;
  const typename Job::Output output(job, group, own_row, own_column);
  const auto exists = [&](int piece) {
    return Own::rows_to(piece) < extent.rows - own_row &&
           Own::columns_to(piece) < extent.columns - own_column;
  };

  // The lines of a stage beyond b's last are left as they are, since their sums are not stored.
  const int all_lines = (extent.columns + 31) / 32 * 32;
  const int lines = min(T::kColumns, all_lines - column);
  const std::int64_t first_line =
      std::int64_t{group * extent.depth_tiles + first_tile} * all_lines + column;
  Engine<Value, T> engine(ring);
  const auto fetch_columns = [&](int tile, int stage) {
    engine.fetch(tile, stage, job.packed_line(first_line + std::int64_t{tile} * all_lines),
                 lines * kLineBytes);
  };

  if (!Job::kHasConstantColumns) await_previous();
  for (int tile = 0; tile < min(tiles, kAhead); ++tile) fetch_columns(tile, tile);
  typename Job::Rows rows(job, group, row);
  Own totals;
#pragma unroll
  for (int piece = 0; piece < Own::kPieces; piece += 2) {
    const bool starts = part == 0 && Own::columns_to(piece) < extent.columns - own_column;
    const auto bias = starts ? output.bias(Own::columns_to(piece)) : typename Own::Piece{};
    totals.set(piece, bias);
    totals.set(piece + 1, bias);
  }
  if (Job::kHasConstantColumns) await_previous();
#pragma unroll 1
  for (int tile = 0; tile < kAhead; ++tile) {
    if (tile < tiles) rows.fetch(first_tile + tile, rows_in(tile));
    end_stage();
  }
  if (part == 0 && output.accumulates()) {
    // All the loads come before the first use, so that they overlap.
    uint4 earlier[Own::kPieces];
#pragma unroll
    for (int piece = 0; piece < Own::kPieces; ++piece) {
      earlier[piece] =
          exists(piece) ? output.earlier(Own::rows_to(piece), Own::columns_to(piece)) : uint4{};
    }
#pragma unroll
    for (int piece = 0; piece < Own::kPieces; ++piece) {
      auto values = totals.get(piece);
      values.add(1, Own::Piece::load(reinterpret_cast<const Value*>(&earlier[piece])));
      totals.set(piece, values);
    }
  }

  float recent[T::kSums] = {};  // Only a split product uses these.
  float(&sums)[T::kSums] = kSplit ? recent : totals.at;
#pragma unroll 1
  for (int tile = 0, stage = 0, spare = kAhead; tile < tiles; ++tile) {
    await_stage<kAhead - 1>();
    engine.await(tile, stage);
    Fragments a = rows.read(rows_in(stage));
    if constexpr (kSplit) a = a.split();
    engine.start_product(a, stage, sums, !kSplit || tile % kTilesPerSum != 0);
    if (tile + kAhead < tiles) {
      rows.fetch(first_tile + tile + kAhead, rows_in(spare));
      fetch_columns(tile + kAhead, spare);
    }
    end_stage();
    engine.finish_product(stage, sums);
    if (kSplit && (tile % kTilesPerSum == kTilesPerSum - 1 || tile == tiles - 1)) {
#pragma unroll
      for (int i = 0; i < T::kSums; ++i) totals.at[i] += recent[i];
    }
    spare = stage;
    stage = stage == kAhead ? 0 : stage + 1;
  }

  const auto finish = [&](int piece, const typename Own::Piece& values) {
    if (exists(piece)) output.store(Own::rows_to(piece), Own::columns_to(piece), values);
  };
  if (grid.parts.value() > 1) return add_up_parts(totals, ring, part, grid.parts, finish);
#pragma unroll
  for (int piece = 0; piece < Own::kPieces; ++piece) finish(piece, totals.get(piece));
}

/// One way to launch the kernel for jobs of a given extent.
template <class Job>
struct Variant {
  std::string name;
  std::function<void(const Job&)> run;
};

template <class Job>
using Variants = std::vector<Variant<Job>>;

template <class Job, template <class, class> class Engine, class T>
void add_variants(const Extent& extent, void* stream, Variants<Job>& variants) {
  const auto kernel = multiply_streamed<Job, T, Engine>;
  const std::int64_t multiprocessors = platform::cuda_attribute(cudaDevAttrMultiProcessorCount);
  const std::int64_t tiles =
      ceil_div(extent.rows, T::kRows) * ceil_div(extent.columns, T::kColumns) * extent.groups;
  // Tiles that would be mostly empty, or leave most of the GPU idle, are not worth timing.
  if (T::kRows > round_up(extent.rows, 64) || T::kColumns >= 2 * round_up(extent.columns, 32))
    return;

  for (const int parts : parts_to_try(tiles, extent.depth_tiles, T::kResident)) {
    if (T::kRows * T::kColumns > 64 * 128 && 3 * tiles * parts < multiprocessors) continue;
    const std::int64_t stages =
        std::min<std::int64_t>(T::kStages, ceil_div(extent.depth_tiles, parts));
    const std::size_t totals_bytes = parts > 1 ? T::kRows * T::kColumns * sizeof(float) : 0;
    const std::size_t bytes = std::max<std::size_t>(stages * T::kStageBytes, totals_bytes);
    if (bytes + kSwizzleBytes > most_shared_bytes()) continue;
    const Grid grid{Divisor(parts), Divisor(ceil_div(extent.columns, T::kColumns)),
                    Divisor(extent.groups), static_cast<unsigned>(tiles - 1)};
    const Launch how{"multiply_streamed", tiles * parts, T::kThreads, stream, bytes,
                     Start::early,        parts};
    variants.push_back(
        {tiling_name(Engine<typename Job::Value, T>::kName, T::kRows, T::kColumns, parts),
         [=](const Job& job) { launch(how, kernel, job, grid); }});
  }
}

/// The variants that suit `extent`, among those of the given tilings.
template <class Job, template <class, class> class Engine, class... Tilings>
Variants<Job> variants_of(const Extent& extent, void* stream) {
  Variants<Job> variants;
  (add_variants<Job, Engine, Tilings>(extent, stream, variants), ...);
  return variants;
}

/// Adds the variants that only Hopper can run, if that is the GPU in use. Each job has a function
/// `hopper_variants` for them.
template <class Job>
Variants<Job> with_hopper_variants(Variants<Job> variants, [[maybe_unused]] const Job& job,
                                   [[maybe_unused]] void* stream) {
#if BENCH_HAS_SM90A
  if (is_hopper()) {
    for (Variant<Job>& variant : hopper_variants(job, stream)) variants.push_back(variant);
  }
#endif
  return variants;
}

}  // namespace bench::kernels::cuda::streamed
