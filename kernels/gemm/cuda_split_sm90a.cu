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
#include "kernels/gemm/cuda_hopper.cuh"
#include "kernels/gemm/cuda_split_operand.cuh"

namespace bench::kernels::cuda {
namespace {

constexpr int kGroupRows = 64;
constexpr int kMultipliers = kTileLines / kGroupRows * 128;
constexpr int kThreads = kMultipliers + 32;
constexpr int kRingBytes = 192 << 10;

// Starts an asynchronous product of 64 x 16 of a and 16 x 64 of b (16 x 128 in the second
// overload). The result is added to `sums` if `add`, and otherwise replaces them.
__device__ void start_product(unsigned a, unsigned b, float (&sums)[32], bool add) {
  asm volatile(
      "{\n.reg .pred add;\nsetp.ne.b32 add, %34, 0;\n"
      "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {" BENCH_FIRST_32
      "}, %32, %33, add, 1, 1, 0, 0;\n}"
      : BENCH_SUMS_16(0), BENCH_SUMS_16(16)
      : "l"(describe(a)), "l"(describe(b)), "r"(int{add}));
}

__device__ void start_product(unsigned a, unsigned b, float (&sums)[64], bool add) {
  asm volatile(
      "{\n.reg .pred add;\nsetp.ne.b32 add, %66, 0;\n"
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" BENCH_FIRST_64
      "}, %64, %65, add, 1, 1, 0, 0;\n}"
      : BENCH_SUMS_16(0), BENCH_SUMS_16(16), BENCH_SUMS_16(32), BENCH_SUMS_16(48)
      : "l"(describe(a)), "l"(describe(b)), "r"(int{add}));
}

template <int kValues>
__device__ void multiply_stage(unsigned a, unsigned b, float (&sums)[kValues], bool add) {
  constexpr int kLowOfB = 2 * kValues * kLineBytes;
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int at = 0; at < kLineBytes; at += 32) {
    start_product(a + kPartBytes + at, b + at, sums, add || at > 0);
    start_product(a + at, b + kLowOfB + at, sums, true);
  }
#pragma unroll
  for (int at = 0; at < kLineBytes; at += 32) start_product(a + at, b + at, sums, true);
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  await_products(sums);
}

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

  const int depth_tiles = product.a.depth_tiles;
  unsigned turn = 0;
  if (threadIdx.x == kMultipliers) {
    for (unsigned index = blockIdx.x; index < tiles; index += gridDim.x) {
      const longlong2 corner = tile_corner<kColumns>(product, index);
      for (int tile = 0; tile < depth_tiles; ++tile, ++turn) {
        const unsigned to = ring + turn % kStages * kStageBytes;
        const char* columns = product.b.line(corner.y, tile);
        Barrier& arrival = filled[turn % kStages];
        if (turn >= kStages) emptied[turn % kStages].wait((turn / kStages - 1) % 2);
        arrival.arrive_and_expect(kStageBytes);
        arrival.copy(to, product.a.line(corner.x, tile), 2 * kPartBytes);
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
      const longlong2 corner = tile_corner<kColumns>(product, index);
      WarpTotals<kColumns> totals(corner.x + threadIdx.x / 32 * 16, corner.y);
      for (int first = 0; first < depth_tiles; first += kTilesPerStretch) {
        totals.fetch_scales(product, first / kTilesPerStretch);
#pragma unroll 1
        for (int tile = first; tile < min(first + kTilesPerStretch, depth_tiles); ++tile, ++turn) {
          const unsigned stage = ring + turn % kStages * kStageBytes;
          filled[turn % kStages].wait(turn / kStages % 2);
          multiply_stage(stage + own_rows, stage + 2 * kPartBytes, sums, tile > first);
          if (kPaired && threadIdx.x % 32 < 2) emptied[turn % kStages].arrive_in(threadIdx.x % 32);
          if (!kPaired && threadIdx.x % 32 == 0) emptied[turn % kStages].arrive();
        }
        totals.add(sums);
      }
      totals.store(product);
    }
  }
  if constexpr (kPaired) sync_cluster();  // The other block may yet arrive at this one's barriers.
}

}  // namespace

void multiply_split_on_hopper(const SplitProduct& product, int columns, bool paired, void* stream) {
  const int cluster = paired ? 2 : 1;
  const std::int64_t tiles = product.a.lines / kTileLines * ceil_div(product.n, columns);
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
