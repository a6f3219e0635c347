// Multiplies split operands with Hopper's warpgroup (wgmma) instructions. cuda_split_operand.cuh
// gives the method and the layout. The tensor cores bound the speed.
//
// The blocks are persistent: each stays on its multiprocessor and computes one tile of c after
// another. One producer thread issues bulk asynchronous (TMA) copies of the operands' tiles into a
// ring buffer of stages. The tiles are already in the layout that shared memory needs. Two consumer
// warpgroups each multiply 64 rows, so that one can add a stretch to its totals while the other is
// multiplying. Two blocks whose tiles are one above the other can form a cluster, in which each
// loads half of b for both. That spares a quarter of the reads from the L2 cache.
#include "kernels/common/cuda_cluster.cuh"
#include "kernels/gemm/cuda_split_stage.cuh"

namespace bench::kernels::cuda {
namespace {

constexpr int kMultipliers = kTileLines / kGroupRows * 128;
constexpr int kThreads = kMultipliers + 32;
constexpr int kRingBytes = 192 << 10;

template <int kColumns, bool kPaired>
__global__ void __launch_bounds__(kThreads, 1)
    multiply_split_in_groups(const SplitProduct product, unsigned tiles) {
  constexpr int kColumnBytes = kColumns * kLineBytes;
  constexpr int kStageBytes = 2 * (kPartBytes + kColumnBytes);
  constexpr unsigned kStages = kRingBytes / kStageBytes;
  extern __shared__ uint4 split_ring[];
  __shared__ Barrier filled[kStages];
  __shared__ Barrier emptied[kStages];
  const unsigned ring =
      (shared_address(split_ring) + kSwizzleBytes - 1) / kSwizzleBytes * kSwizzleBytes;
  if (threadIdx.x < kStages) {
    filled[threadIdx.x].start(1);
    emptied[threadIdx.x].start((kPaired ? 2 : 1) * kMultipliers / 32);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  kPaired ? sync_cluster() : __syncthreads();
  await_previous();

  unsigned turn = 0;
  if (threadIdx.x == kMultipliers) {
    for (unsigned index = blockIdx.x; index < tiles; index += gridDim.x) {
      const SplitTask task = split_task<kColumns>(product, index);
      for (int tile = task.first_tile; tile < task.end_tile; ++tile, ++turn) {
        const unsigned to = ring + turn % kStages * kStageBytes;
        const char* columns = product.b.line(task.column, tile);
        Barrier& arrival = filled[turn % kStages];
        if (turn >= kStages) emptied[turn % kStages].wait((turn / kStages - 1) % 2);
        arrival.arrive_and_expect(kStageBytes);
        arrival.copy(to, product.a.line(task.row, tile), 2 * kPartBytes);
        if constexpr (kPaired) {
          const unsigned part = blockIdx.x % 2;
          arrival.copy_to_pair(to + 2 * kPartBytes + part * kColumnBytes,
                               columns + part * kPartBytes, kColumnBytes);
        } else {
          arrival.copy(to + 2 * kPartBytes, columns, kColumnBytes);
          arrival.copy(to + 2 * kPartBytes + kColumnBytes, columns + kPartBytes, kColumnBytes);
        }
      }
    }
  } else if (threadIdx.x < kMultipliers) {
    const unsigned own_rows = threadIdx.x / 128 * kGroupRows * kLineBytes;
    float sums[kColumns / 2] = {};
    for (unsigned index = blockIdx.x; index < tiles; index += gridDim.x) {
      const SplitTask task = split_task<kColumns>(product, index);
      WarpTotals<kColumns> totals(task.row + threadIdx.x / 32 * 16, task.column);
      for (int first = task.first_tile; first < task.end_tile; first += kTilesPerStretch) {
        totals.fetch_scales(product, first / kTilesPerStretch);
#pragma unroll 1
        for (int tile = first; tile < min(first + kTilesPerStretch, task.end_tile);
             ++tile, ++turn) {
          const unsigned stage = ring + turn % kStages * kStageBytes;
          filled[turn % kStages].wait(turn / kStages % 2);
          multiply_split_stage<__half>(stage + own_rows, stage + 2 * kPartBytes, sums,
                                       tile > first);
          if (kPaired && threadIdx.x % 32 < 2) emptied[turn % kStages].arrive_in(threadIdx.x % 32);
          if (!kPaired && threadIdx.x % 32 == 0) emptied[turn % kStages].arrive();
        }
        totals.add(sums);
      }
      totals.store(product, task.c);
    }
  }
  if constexpr (kPaired) sync_cluster();  // The other block may yet arrive at this one's barriers.
}

}  // namespace

void multiply_split_on_hopper(const SplitProduct& product, int columns, bool paired, void* stream) {
  const int cluster = paired ? 2 : 1;
  const std::int64_t tiles =
      product.a.lines / kTileLines * ceil_div(product.n, columns) * product.parts;
  const std::int64_t places = platform::cuda_attribute(cudaDevAttrMultiProcessorCount) / cluster;
  const std::int64_t clusters = ceil_div(tiles / cluster, ceil_div(tiles / cluster, places));
  const auto kernel = paired          ? multiply_split_in_groups<128, true>
                      : columns == 64 ? multiply_split_in_groups<64, false>
                                      : multiply_split_in_groups<128, false>;
  launch({"multiply_split_in_groups", clusters * cluster, kThreads, stream,
          kRingBytes + kSwizzleBytes, Start::early, cluster},
         kernel, product, static_cast<unsigned>(tiles));
}

}  // namespace bench::kernels::cuda
