// Computes c = a * b to float32's accuracy on tensor cores. cuda_split_operand.cuh gives the method
// and the layout.
//
// One kernel splits both operands, and is bound by memory bandwidth. A second multiplies them, with
// three tensor-core products for each pair of tiles. The multiplication in this file runs on Ampere
// and later; cuda_split_sm90a.cu has one for Hopper alone.
#include <cuda_fp16.h>

#include <utility>

#include "kernels/common/cuda_async.cuh"
#include "kernels/gemm/cuda.hpp"
#include "kernels/gemm/cuda_split_operand.cuh"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;
constexpr int kLinesPerBlock = 32;
constexpr int kLinesPerWarp = kLinesPerBlock / kWarps;

// The job of splitting one operand. A block handles one stretch of each of 32 lines. Each of its
// warps takes four of those lines, and each lane eight values of a line.
struct Splitting {
  const float* from;
  std::int64_t lines;
  std::int64_t depth;
  bool depth_major;
  SplitOperand to;

  __host__ __device__ std::int64_t stretches() const { return ceil_div(depth, kStretchDepth); }
  __host__ __device__ std::int64_t blocks() const {
    return to.lines / kLinesPerBlock * stretches();
  }
};

using LaneValues = float[kLinesPerWarp][8];

__device__ void read_lines(const Splitting& job, std::int64_t line, std::int64_t depth,
                           LaneValues& values) {
  const bool whole = job.depth % 8 == 0 && reinterpret_cast<std::uintptr_t>(job.from) % 16 == 0;
  line += threadIdx.x / 32 * kLinesPerWarp;
  depth += threadIdx.x % 32 * 8;
#pragma unroll
  for (int i = 0; i < kLinesPerWarp; ++i) {
    const float* from = job.from + (line + i) * job.depth + depth;
    if (whole) {
      const bool inside = line + i < job.lines && depth < job.depth;
#pragma unroll
      for (int p = 0; p < 8; p += 4) {
        const float4 four = inside ? *reinterpret_cast<const float4*>(from + p) : float4{};
        values[i][p] = four.x;
        values[i][p + 1] = four.y;
        values[i][p + 2] = four.z;
        values[i][p + 3] = four.w;
      }
    } else {
#pragma unroll
      for (int p = 0; p < 8; ++p)
        values[i][p] = line + i < job.lines && depth + p < job.depth ? from[p] : 0;
    }
  }
}

// Reads an operand that is stored as [depth][lines], and transposes it through shared memory. Each
// row there is rotated by the index of the lane that will read it, so that neither the writes nor
// the reads have bank conflicts.
__device__ void read_across_lines(const Splitting& job, std::int64_t line, std::int64_t depth,
                                  LaneValues& values) {
  constexpr int kEach = kStretchDepth / kWarps;
  __shared__ float transposed_tile[kStretchDepth][kLinesPerBlock];
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  const float* from = job.from + (depth + warp * kEach) * job.lines + line + lane;
  const int left =
      line + lane < job.lines
          ? static_cast<int>(min(job.depth - depth, std::int64_t{kStretchDepth})) - warp * kEach
          : 0;
  float held[kEach];
#pragma unroll
  for (int i = 0; i < kEach; ++i) held[i] = i < left ? from[i * job.lines] : 0;
#pragma unroll
  for (int i = 0; i < kEach; ++i)
    transposed_tile[warp * kEach + i][(lane + (warp * kEach + i) / 8) % 32] = held[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kLinesPerWarp; ++i) {
#pragma unroll
    for (int p = 0; p < 8; ++p)
      values[i][p] = transposed_tile[lane * 8 + p][(warp * kLinesPerWarp + i + lane) % 32];
  }
}

__device__ void write_line(const SplitOperand& to, std::int64_t line, unsigned stretch,
                           const float (&values)[8]) {
  constexpr int kBias = 127;
  constexpr int kTop = 14;  // Scaling gives the largest value this exponent.
  float largest = 0;
#pragma unroll
  for (const float value : values) largest = fmaxf(largest, fabsf(value));
  for (int mask = 16; mask > 0; mask /= 2)
    largest = fmaxf(largest, __shfl_xor_sync(kWholeWarp, largest, mask));
  const int back = max((__float_as_int(largest) >> 23) - kTop, 1);
  const float scale = __int_as_float((2 * kBias - back) << 23);

  alignas(16) __half2 high[4];
  alignas(16) __half2 low[4];
#pragma unroll
  for (int p = 0; p < 4; ++p) {
    const float2 pair{values[2 * p] * scale, values[2 * p + 1] * scale};
    high[p] = __float22half2_rn(pair);
    low[p] = __floats2half2_rn(pair.x - __low2float(high[p]), pair.y - __high2float(high[p]));
  }
  const int lane = threadIdx.x % 32;
  if (lane == 0) to.scales[stretch * to.lines + line] = __int_as_float(back << 23);
  const int tile = stretch * kTilesPerStretch + lane / 8;
  if (tile >= to.depth_tiles) return;
  char* place = to.line(line - line % 8, tile) + swizzled(line % 8, lane % 8);
  *reinterpret_cast<uint4*>(place) = *reinterpret_cast<const uint4*>(high);
  *reinterpret_cast<uint4*>(place + kPartBytes) = *reinterpret_cast<const uint4*>(low);
}

__global__ void __launch_bounds__(kThreads)
    split_operands(const __grid_constant__ Splitting first,
                   const __grid_constant__ Splitting second, unsigned first_blocks) {
  await_previous();
  const Splitting& job = blockIdx.x < first_blocks ? first : second;
  const unsigned block = blockIdx.x - (blockIdx.x < first_blocks ? 0 : first_blocks);
  // Neighbouring blocks read neighbouring memory.
  const auto inner =
      static_cast<unsigned>(job.depth_major ? job.to.lines / kLinesPerBlock : job.stretches());
  const unsigned stretch = job.depth_major ? block / inner : block % inner;
  const std::int64_t line =
      std::int64_t{job.depth_major ? block % inner : block / inner} * kLinesPerBlock;
  LaneValues values;
  if (job.depth_major) {
    read_across_lines(job, line, std::int64_t{stretch} * kStretchDepth, values);
  } else {
    read_lines(job, line, std::int64_t{stretch} * kStretchDepth, values);
  }
#pragma unroll
  for (int i = 0; i < kLinesPerWarp; ++i)
    write_line(job.to, line + threadIdx.x / 32 * kLinesPerWarp + i, stretch, values[i]);
}

constexpr int kColumns = 64;
constexpr int kColumnBytes = kColumns * kLineBytes;
constexpr int kStageBytes = 2 * (kPartBytes + kColumnBytes);

template <int kBytes>
__device__ void start_copies(char* to, const char* from) {
#pragma unroll
  for (int i = 0; i < kBytes; i += kChunkBytes * kThreads)
    start_copy(to + i + kChunkBytes * threadIdx.x, from + i + kChunkBytes * threadIdx.x);
}

__global__ void __launch_bounds__(kThreads) multiply_split(const SplitProduct product) {
  extern __shared__ uint4 split_stages[];
  const SplitTask task = split_task<kColumns>(product, blockIdx.x);
  const int row = threadIdx.x / 32 * 16;
  const auto stage = [&](int tile) {
    return reinterpret_cast<char*>(split_stages) + tile % 2 * kStageBytes;
  };
  const auto fetch = [&](int tile) {
    start_copies<2 * kPartBytes>(stage(tile), product.a.line(task.row, tile));
    start_copies<kColumnBytes>(stage(tile) + 2 * kPartBytes, product.b.line(task.column, tile));
    start_copies<kColumnBytes>(stage(tile) + 2 * kPartBytes + kColumnBytes,
                               product.b.line(task.column, tile) + kPartBytes);
    end_stage();
  };
  WarpTotals<kColumns> totals(task.row + row, task.column);
  await_previous();
  fetch(task.first_tile);
  for (int first = task.first_tile; first < task.end_tile; first += kTilesPerStretch) {
    float sums[kColumns / 2] = {};
    totals.fetch_scales(product, first / kTilesPerStretch);
    for (int tile = first; tile < min(first + kTilesPerStretch, task.end_tile); ++tile) {
      await_stage<0>();
      __syncthreads();
      if (tile + 1 < task.end_tile) fetch(tile + 1);
#pragma unroll
      for (int chunk = 0; chunk < kLineBytes / kChunkBytes; chunk += 2) {
        const char* rows = stage(tile) + row * kLineBytes;
        const uint4 a_high = load_fragment(rows, chunk);
        const uint4 a_low = load_fragment(rows + kPartBytes, chunk);
#pragma unroll
        for (int column = 0; column < kColumns; column += 16) {
          const char* columns = stage(tile) + 2 * kPartBytes + column * kLineBytes;
          const uint4 b_high = load_fragment(columns, chunk);
          const uint4 b_low = load_fragment(columns + kColumnBytes, chunk);
          multiply_fragments<__half>(a_low, b_high, sums + column / 2);
          multiply_fragments<__half>(a_high, b_low, sums + column / 2);
          multiply_fragments<__half>(a_high, b_high, sums + column / 2);
        }
      }
    }
    totals.add(sums);
  }
  totals.store(product, task.c);
}

__global__ void __launch_bounds__(kThreads)
    add_split_parts(const float* parts, int count, std::int64_t size, float* c) {
  await_previous();
  const std::int64_t i = thread_index();
  if (i >= size) return;
  float sum = 0;
#pragma unroll 16
  for (int part = 0; part < count; ++part) sum += parts[part * size + i];
  c[i] = sum;
}

// Enough parts of the depth to fill a large GPU, or 1 if that is not worth trying.
int parts_for(const Gemm& gemm) {
  constexpr std::int64_t kEnoughTasks = 128;
  constexpr std::int64_t kFewest = 4;
  const std::int64_t tiles = ceil_div(gemm.m, kTileLines) * ceil_div(gemm.n, kTileLines);
  const std::int64_t parts = std::min(kEnoughTasks / tiles, gemm.k / kStretchDepth);
  return parts < kFewest ? 1 : static_cast<int>(parts);
}

std::int64_t operand_bytes(std::int64_t lines, std::int64_t depth) {
  return round_up(lines, kTileLines) * 4 *
         (round_up(depth, kTileDepth) + ceil_div(depth, kStretchDepth));
}

Splitting place(const float* from, std::int64_t lines, std::int64_t depth, bool depth_major,
                char*& memory) {
  const std::int64_t padded = round_up(lines, kTileLines);
  const auto depth_tiles = static_cast<int>(ceil_div(depth, kTileDepth));
  char* tiles = std::exchange(memory, memory + operand_bytes(lines, depth));
  return {from,
          lines,
          depth,
          depth_major,
          {tiles, reinterpret_cast<float*>(tiles + padded * depth_tiles * 2 * kLineBytes), padded,
           depth_tiles}};
}

void split(const Splitting& a, bool of_a, const Splitting& b, bool of_b, void* stream) {
  const std::int64_t first_blocks = of_a ? a.blocks() : 0;
  launch({"split_operands", first_blocks + (of_b ? b.blocks() : 0), kThreads, stream},
         split_operands, a, b, static_cast<unsigned>(first_blocks));
}

}  // namespace

bool has_tensor_cores() {
  cudaFuncAttributes built{};
  platform::check_cuda(cudaFuncGetAttributes(&built, multiply_split), "multiply_split");
  return platform::cuda_attribute(cudaDevAttrComputeCapabilityMajor) >= 8 &&
         built.ptxVersion >= 80 && most_shared_bytes() >= 2 * kStageBytes;
}

GemmMemory split_memory(const Gemm& gemm) {
  GemmMemory memory;
  (gemm.constant_a ? memory.own_bytes : memory.reusable_bytes) += operand_bytes(gemm.m, gemm.k);
  (gemm.constant_b ? memory.own_bytes : memory.reusable_bytes) += operand_bytes(gemm.n, gemm.k);
  if (parts_for(gemm) > 1) memory.reusable_bytes += parts_for(gemm) * gemm.m * gemm.n * 4;
  return memory;
}

GemmPlans split_gemm_plans(const Gemm& gemm, GemmWorkspace workspace, void* stream) {
  if (!has_tensor_cores() || gemm.k > INT32_MAX) return {};
  char* own = static_cast<char*>(workspace.own);
  char* reusable = static_cast<char*>(workspace.reusable);
  const Splitting a =
      place(gemm.a, gemm.m, gemm.k, gemm.transposed_a, gemm.constant_a ? own : reusable);
  const Splitting b =
      place(gemm.b, gemm.n, gemm.k, !gemm.transposed_b, gemm.constant_b ? own : reusable);
  std::function<void()> split_constants;
  if (gemm.constant_a || gemm.constant_b) {
    split_constants = [=] { split(a, gemm.constant_a, b, gemm.constant_b, stream); };
    split_constants();
  }

  using Multiply = std::function<void(const SplitProduct&)>;
  GemmPlans plans;
  const auto add_in = [&](int parts, const std::string& name, const Multiply& multiply) {
    const auto split_and_multiply = [=](const Gemm& run) {
      Splitting left = a;
      Splitting right = b;
      left.from = run.a;
      right.from = run.b;
      split(left, !run.constant_a, right, !run.constant_b, stream);
      if (parts == 1) return multiply({a.to, b.to, run.c, run.m, run.n});
      auto* sums = reinterpret_cast<float*>(reusable);
      multiply({a.to, b.to, sums, run.m, run.n, parts});
      launch(
          {"add_split_parts", ceil_div(run.m * run.n, kThreads), kThreads, stream, 0, Start::early},
          add_split_parts, sums, parts, run.m * run.n, run.c);
    };
    plans.push_back({name, Arithmetic::split, split_and_multiply, split_constants});
  };
  const auto add = [&](const std::string& name, const Multiply& multiply) {
    add_in(1, name, multiply);
    if (const int parts = parts_for(gemm); parts > 1)
      add_in(parts, name + " in " + std::to_string(parts) + " parts", multiply);
  };
  add("split mma", [=](const SplitProduct& product) {
    launch({"multiply_split",
            product.a.lines / kTileLines * ceil_div(product.n, kColumns) * product.parts, kThreads,
            stream, 2 * kStageBytes, Start::early},
           multiply_split, product);
  });
#if BENCH_HAS_SM90A
  if (is_hopper()) {
    for (const int columns : {64, 128}) {
      add("split wgmma " + std::to_string(columns), [=](const SplitProduct& product) {
        multiply_split_on_hopper(product, columns, false, stream);
      });
    }
    if (a.to.lines / kTileLines % 2 == 0) {
      add("split wgmma 128 in pairs", [=](const SplitProduct& product) {
        multiply_split_on_hopper(product, 128, true, stream);
      });
    }
  }
#endif
  return plans;
}

}  // namespace bench::kernels::cuda
