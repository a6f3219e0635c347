// Computes c = a * b in float32 on row-major matrices (see gemm.hpp), for shapes that are a whole
// number of tiles. The FMA rate bounds the speed.
//
// A block computes a 128 x 64 tile of c, and a thread keeps 8 x 8 of that in registers. The block's
// threads form two halves, which take alternate ranges of k and add their results at the end
// (split-K). A 1024 x 1024 product thus has a block for nearly every multiprocessor of an H100, and
// still two warps for each scheduler; that is the case in which this kernel beats cuBLASLt.
// Operands pass through shared memory as [k][row or column]. Both shared memory and the operand
// registers are double-buffered.
#include "kernels/common/cuda_launch.cuh"
#include "kernels/gemm/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kRows = 128;
constexpr int kColumns = 64;
constexpr int kDepth = 16;
constexpr int kOwn = 8;  // The rows, and the columns, of c that a thread computes.
constexpr int kHalf = kRows * kColumns / (kOwn * kOwn);
constexpr int kThreads = 2 * kHalf;
constexpr int kPadding = 4;  // Avoids bank conflicts when a tile is stored transposed.

// The largest k that is supported. Each half of a block adds its products in one chain, so the
// rounding error grows with k.
constexpr std::int64_t kLongestSum = 1 << 16;

// Brings an operand's tiles from global memory, through registers, to shared memory.
template <int kWidth, bool kDepthMajor>
class Loader {
 public:
  static constexpr int kStride = kWidth + kPadding;
  static constexpr int kFloats = kDepth * kStride;

  __device__ Loader(const float* operand, int stride, int first) : stride_(stride) {
    const int t = threadIdx.x;
    const int across = kDepthMajor ? t % (kWidth / 4) * 4 : t / 2 % kWidth;
    const int depth = kDepthMajor ? t / (kWidth / 4) : (t % 2 + t / (2 * kWidth) * 2) * 4;
    next_ = kDepthMajor ? operand + std::int64_t{depth} * stride + first + across
                        : operand + std::int64_t{first + across} * stride + depth;
    place_ = depth * kStride + across;
  }

  __device__ void load() {
    const std::int64_t per_depth = kDepthMajor ? stride_ : 1;
#pragma unroll
    for (int i = 0; i < kLoads; ++i) {
      held_[i] = __ldg(reinterpret_cast<const float4*>(next_ + i * kDepthPerLoad * per_depth));
    }
    next_ += kDepth * per_depth;
  }

  __device__ void store(float* tile) const {
#pragma unroll
    for (int i = 0; i < kLoads; ++i) {
      float* to = tile + place_ + i * kDepthPerLoad * kStride;
      if constexpr (kDepthMajor) {
        *reinterpret_cast<float4*>(to) = held_[i];
      } else {
        to[0] = held_[i].x;
        to[kStride] = held_[i].y;
        to[2 * kStride] = held_[i].z;
        to[3 * kStride] = held_[i].w;
      }
    }
  }

 private:
  static constexpr int kDepthPerLoad = 4 * kThreads / kWidth;
  static constexpr int kLoads = kDepth / kDepthPerLoad;

  float4 held_[kLoads];
  const float* next_;
  int stride_;
  int place_;
};

__device__ void copy_four(float* to, const float* from) {
  *reinterpret_cast<float4*>(to) = *reinterpret_cast<const float4*>(from);
}

template <bool kTransposedA, bool kTransposedB, bool kTransposedC = false>
__global__ void __launch_bounds__(kThreads, 1)
    multiply_blocks(const float* a, const float* b, float* c, int m, int n, int k) {
  using LoaderA = Loader<kRows, kTransposedA>;
  using LoaderB = Loader<kColumns, !kTransposedB>;
  constexpr int kStage = LoaderA::kFloats + LoaderB::kFloats;
  constexpr int kSteps = kDepth / 2;
  static_assert(2 * kStage <= kRows * kColumns);
  __shared__ __align__(16) float shared[kRows * kColumns];

  // This lets the next kernel start early. This kernel cannot start early itself, because it loads
  // its operands through the read-only cache.
  await_previous();
  const int first_row = blockIdx.x / (n / kColumns) * kRows;
  const int first_column = blockIdx.x % (n / kColumns) * kColumns;
  const int half = threadIdx.x / kHalf;
  const int member = threadIdx.x % kHalf;
  // A warp covers 64 x 32 of c. A thread has two groups of four rows, 32 apart, and two groups of
  // four columns, 16 apart.
  const int lane = member % 32;
  const int row = member / 64 * 64 + lane / 2 % 8 * 4;
  const int column = member / 32 % 2 * 32 + (lane % 2 + lane / 16 * 2) * 4;

  LoaderA loader_a(a, kTransposedA ? m : k, first_row);
  LoaderB loader_b(b, kTransposedB ? k : n, first_column);
  __align__(16) float sums[kOwn][kOwn] = {};
  __align__(16) float of_a[2][kOwn];
  __align__(16) float of_b[2][kOwn];
  int stage = 0;
  const auto load_stage = [&] {
    loader_a.load();
    loader_b.load();
  };
  const auto store_stage = [&] {
    loader_a.store(shared + stage * kStage);
    loader_b.store(shared + stage * kStage + LoaderA::kFloats);
  };
  const auto fetch_step = [&](int step) {
    const int depth = half * kSteps + step;
    const float* from_a = shared + stage * kStage + depth * LoaderA::kStride + row;
    const float* from_b =
        shared + stage * kStage + LoaderA::kFloats + depth * LoaderB::kStride + column;
    copy_four(of_a[step % 2], from_a);
    copy_four(of_a[step % 2] + 4, from_a + 32);
    copy_four(of_b[step % 2], from_b);
    copy_four(of_b[step % 2] + 4, from_b + 16);
  };

  load_stage();
  store_stage();
  if (kDepth < k) load_stage();
  __syncthreads();
  fetch_step(0);
#pragma unroll 2
  for (int done = kDepth; done <= k; done += kDepth) {
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      if (step == kSteps - 1) {
        stage ^= 1;
        store_stage();
        // The loads come before the barrier, so that the compiler cannot delay them until their
        // results are needed.
        if (done + kDepth < k) load_stage();
        __syncthreads();
      }
      fetch_step((step + 1) % kSteps);
#pragma unroll
      for (int i = 0; i < kOwn; ++i) {
#pragma unroll
        for (int turn = 0; turn < kOwn; ++turn) {
          // The columns are visited in serpentine order, so that each FMA reuses an operand.
          const int j = i % 2 == 0 ? turn : kOwn - 1 - turn;
          sums[i][j] = fmaf(of_a[step % 2][i], of_b[step % 2][j], sums[i][j]);
        }
      }
    }
  }

  __syncthreads();
  if (half == 1) {
#pragma unroll
    for (int i = 0; i < kOwn * kOwn; ++i) shared[i * kHalf + member] = sums[i / kOwn][i % kOwn];
  }
  __syncthreads();
  if (half == 1) return;
#pragma unroll
  for (int i = 0; i < kOwn * kOwn; ++i) sums[i / kOwn][i % kOwn] += shared[i * kHalf + member];
  // A thread stores eight lines of eight values. A line is a row, or a column if c is transposed.
  constexpr int kLinesApart = kTransposedC ? 16 : 32;
  constexpr int kFoursApart = kTransposedC ? 32 : 16;
  const int first_line = kTransposedC ? first_column + column : first_row + row;
  c += kTransposedC ? first_row + row : first_column + column;
#pragma unroll
  for (int i = 0; i < kOwn; ++i) {
    float* to = c + std::int64_t{first_line + i % 4 + i / 4 * kLinesApart} * (kTransposedC ? m : n);
    // Vector stores straight from the accumulators would constrain their registers, and so cause
    // register bank conflicts in the loop above. The values therefore pass through shared memory.
#pragma unroll
    for (int j = 0; j < kOwn; ++j)
      shared[(kTransposedC ? j * kOwn + i : i * kOwn + j) * kHalf + member] =
          kTransposedC ? sums[j][i] : sums[i][j];
    const volatile float* own = shared + i * (kTransposedC ? 1 : kOwn) * kHalf + member;
    constexpr int kNext = (kTransposedC ? kOwn : 1) * kHalf;
    *reinterpret_cast<float4*>(to) = {own[0], own[kNext], own[2 * kNext], own[3 * kNext]};
    *reinterpret_cast<float4*>(to + kFoursApart) = {own[4 * kNext], own[5 * kNext], own[6 * kNext],
                                                    own[7 * kNext]};
  }
}

using BlockedKernel = void (*)(const float*, const float*, float*, int, int, int);

// With `transposed_c`, the kernel computes the transpose of c as b' * a', and stores it transposed
// back.
void add_plan(GemmPlans& plans, const Gemm& gemm, BlockedKernel kernel, bool transposed_c,
              void* stream) {
  const std::int64_t m = transposed_c ? gemm.n : gemm.m;
  const std::int64_t n = transposed_c ? gemm.m : gemm.n;
  if (m % kRows != 0 || n % kColumns != 0) return;
  plans.push_back(
      {transposed_c ? "blocked, turned" : "blocked", Arithmetic::fp32, [=](const Gemm& at) {
         launch({"multiply_blocks", m / kRows * (n / kColumns), kThreads, stream}, kernel,
                transposed_c ? at.b : at.a, transposed_c ? at.a : at.b, at.c, static_cast<int>(m),
                static_cast<int>(n), static_cast<int>(at.k));
       }});
}

}  // namespace

GemmPlans blocked_gemm_plans(const Gemm& gemm, void* stream) {
  GemmPlans plans;
  if (!gemm.aligned || gemm.k % kDepth != 0 || gemm.k > kLongestSum) return plans;
  auto* kernel = gemm.transposed_b ? multiply_blocks<false, true> : multiply_blocks<false, false>;
  if (gemm.transposed_a) {
    kernel = gemm.transposed_b ? multiply_blocks<true, true> : multiply_blocks<true, false>;
  }
  add_plan(plans, gemm, kernel, false, stream);
  // In this case `a` has to be transposed on its way into shared memory. Computing b' * a' instead
  // gives that operand the smaller of the two tiles.
  if (!gemm.transposed_a && !gemm.transposed_b)
    add_plan(plans, gemm, multiply_blocks<true, true, true>, true, stream);
  return plans;
}

}  // namespace bench::kernels::cuda
