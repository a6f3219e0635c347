// The GPU's preprocessing (Gram matrix, inverse and features); precoding.hpp gives the maths and
// the layout.
//
// One channel needs little arithmetic, so the speed is bound by the launches and by the inverse,
// whose pivots must be processed one after another. The Gram matrix is spread over the whole GPU.
// Each block of the second kernel then inverts it in registers, and forms the features of a few
// users. Repeating the inverse in idle multiprocessors is quicker than another launch.
#include "kernels/common/cuda_async.cuh"
#include "kernels/common/cuda_each.cuh"
#include "kernels/precoding/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kLanesPerEntry = 8;
constexpr int kMostPairs = 39;  // Of users, for the inverse in registers.
constexpr int kMostThreads = round_up(kMostPairs * (kMostPairs + 1) / 2, 32);
constexpr std::int64_t kMostUsersPerBlock = 32;

__global__ void __launch_bounds__(kThreads) form_grams(Precoding run, ComplexDouble* grams) {
  await_previous();
  const auto k = static_cast<unsigned>(run.ues);
  const std::int64_t count = run.channels * k * k;
  const std::int64_t at = min(thread_index() / kLanesPerEntry, count - 1);
  const std::int64_t channel = at / (k * k);
  const auto entry = static_cast<unsigned>(at - channel * (k * k));
  const Complex<float>* g = run.g + channel * run.nodes();
  ComplexDouble sum{0, 0};
#pragma unroll 8
  for (unsigned m = threadIdx.x % kLanesPerEntry; m < run.aps; m += kLanesPerEntry) {
    sum = multiply_add(conjugate(widen(g[m * k + entry / k])), widen(g[m * k + entry % k]), sum);
  }
  sum = {sum_over_lanes(sum.re, kLanesPerEntry), sum_over_lanes(sum.im, kLanesPerEntry)};
  if (thread_index() == at * kLanesPerEntry) grams[at] = sum;
}

// What the sweeps on two neighbouring pivots need of their 2 x 2 block of the matrix.
struct PivotPair {
  ComplexDouble ratio;  // The entry beside the first pivot, divided by that pivot.
  double reciprocals[2];
};

// A pivot is positive and far from overflow, so this needs none of a division's special cases.
__device__ double reciprocal_of(double pivot) {
  double estimate = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(pivot));
  const double error = fma(-pivot, estimate, 1.0);
  return fma(estimate, fma(error, error, error), estimate);
}

// A thread's 2 x 2 block of the upper triangle of a Hermitian matrix, which the block of threads
// turns into minus its inverse; see `swept` in precoding.hpp.
//
// A sweep on pivot p is the same as zeroing row and column p, and then subtracting c c' / pivot,
// where c is the old column with -1 in place of the pivot. Every entry is thus treated alike. Two
// sweeps share a barrier: each thread works out for itself what the first does to the second
// column.
class SweptBlock {
 public:
  __device__ explicit SweptBlock(int k)
      : k_(k),
        across_(static_cast<int>((sqrtf(8.0F * threadIdx.x + 1.5F) - 1) / 2)),
        down_(threadIdx.x - across_ * (across_ + 1) / 2) {}

  // An odd matrix is padded as the identity is.
  __device__ void load(const ComplexDouble* gram) {
    for_each([&](int i, int j, ComplexDouble& entry) {
      entry = i < k_ && j < k_ ? gram[i * k_ + j] : ComplexDouble{i == j ? 1.0 : 0.0, 0};
    });
  }

  __device__ void sweep() {
    __shared__ ComplexDouble columns[2][4][kMostPairs];
    __shared__ PivotPair pivots[2];
    for (int p = 0; 2 * p < k_; ++p) {
      if (exists() && (across_ == p || down_ == p)) give_up(p, columns[p % 2], pivots[p % 2]);
      __syncthreads();
      if (exists()) subtract(columns[p % 2], pivots[p % 2]);
    }
  }

  // Writes the whole rows [first, end) of the matrix.
  __device__ void store(int first, int end, ComplexDouble* rows) {
    for_each([&](int i, int j, const ComplexDouble& entry) {
      if (i > j || j >= k_) return;
      if (j >= first && j < end) rows[(j - first) * k_ + i] = conjugate(entry);
      if (i >= first && i < end) rows[(i - first) * k_ + j] = entry;
    });
  }

 private:
  using Columns = ComplexDouble[4][kMostPairs];  // [entry of a block][block]

  __device__ bool exists() const { return 2 * across_ < k_; }

  template <class Visit>
  __device__ void for_each(const Visit& visit) {
#pragma unroll
    for (int n = 0; n < 4; ++n) visit(2 * down_ + n / 2, 2 * across_ + n % 2, at_[n]);
  }

  // Moves this block of the pivots' rows or columns to shared memory.
  __device__ void give_up(int p, Columns& columns, PivotPair& pivots) {
    if (across_ == down_) {
      const double first = reciprocal_of(at_[0].re);
      const ComplexDouble ratio = scale(at_[1], first);
      pivots = {ratio,
                {first, reciprocal_of(at_[3].re - ratio.re * at_[1].re - ratio.im * at_[1].im)}};
      at_[0] = at_[3] = {-1, 0};
      at_[1] = at_[2] = {0, 0};
    }
    const bool in_row = across_ != p;
#pragma unroll
    for (int n = 0; n < 4; ++n)
      columns[n][in_row ? across_ : down_] = in_row ? conjugate(at_[n % 2 * 2 + n / 2]) : at_[n];
    for (ComplexDouble& entry : at_) entry = {0, 0};
  }

  __device__ void subtract(const Columns& columns, const PivotPair pivots) {
    ComplexDouble left[2][2];
    ComplexDouble right[2][2];
    const auto load_row = [&](int block, int row, ComplexDouble(&pair)[2]) {
      pair[0] = columns[2 * row][block];
      pair[1] = multiply_add(scale(pair[0], -1), pivots.ratio, columns[2 * row + 1][block]);
    };
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      load_row(down_, row, left[row]);
      load_row(across_, row, right[row]);
    }
#pragma unroll
    for (int n = 0; n < 8; ++n) {
      const int pivot = n / 4;
      at_[n % 4] = multiply_add(scale(left[n / 2 % 2][pivot], -pivots.reciprocals[pivot]),
                                conjugate(right[n % 2][pivot]), at_[n % 4]);
    }
  }

  int k_;
  int across_;
  int down_;
  ComplexDouble at_[4];
};

__global__ void __launch_bounds__(kMostThreads)
    invert_and_form_features(Precoding all, const ComplexDouble* grams, int users_per_block) {
  extern __shared__ ComplexDouble swept_rows[];
  const auto k = static_cast<int>(all.ues);
  const auto aps = static_cast<int>(all.aps);
  const unsigned per_channel = (k + users_per_block - 1) / users_per_block;
  const Precoding run = all.from_channel(blockIdx.x / per_channel, 1);
  const int first = blockIdx.x % per_channel * users_per_block;
  const int end = min(first + users_per_block, k);
  SweptBlock block(k);

  await_previous();
  block.load(grams + std::int64_t{blockIdx.x / per_channel} * k * k);
  for (int i = 16 * threadIdx.x; i < aps * k; i += 16 * blockDim.x) prefetch_to_l1(run.g + i);
  block.sweep();
  block.store(first, end, swept_rows);
  __syncthreads();
  // A node's two lanes each sum half of its entry of the pseudo-inverse. One then forms the
  // features of the gain, and the other those of that entry.
  const int count = (end - first) * aps;
  const int lane = threadIdx.x % 2;
  const int begin = lane * (k / 2);
  for (int done = 0; done < count; done += blockDim.x / 2) {
    const int i = min(done + static_cast<int>(threadIdx.x / 2), count - 1);
    const Complex<float>* gains = run.g + i % aps * k;
    const Complex<float> gain = gains[first + i / aps];
    const ComplexDouble half = pseudo_inverse_of(gains + begin, swept_rows + i / aps * k + begin,
                                                 lane == 0 ? k / 2 : k - begin);
    const Complex<float> inverse = narrow({sum_over_lanes(half.re, 2), sum_over_lanes(half.im, 2)});
    if (done + threadIdx.x / 2 < count)
      store_feature_pair(run, first * aps + i, lane == 1, lane == 0 ? gain : inverse);
  }
}

void preprocess(const Precoding& run, ComplexDouble* grams, void* stream) {
  const std::int64_t entries = run.channels * run.ues * run.ues;
  launch({"form_grams", ceil_div(entries * kLanesPerEntry, kThreads), kThreads, stream}, form_grams,
         run, grams);
  const std::int64_t pairs = ceil_div(run.ues, 2);
  if (pairs > kMostPairs) {
    const EachOnGpu each{stream};
    const ComplexDouble* swept_grams = sweep_plainly(run, grams, each);
    return each(run.all_nodes(), [=] __device__(std::int64_t node) {
      store_features(run, node, pseudo_inverse_at(run, swept_grams, node));
    });
  }
  const std::int64_t spare =
      platform::cuda_attribute(cudaDevAttrMultiProcessorCount) / run.channels;
  const std::int64_t users =
      std::min(ceil_div(run.ues, std::max<std::int64_t>(spare, 1)), kMostUsersPerBlock);
  const std::int64_t threads =
      std::max(pairs * (pairs + 1) / 2, std::min<std::int64_t>(2 * users * run.aps, 256));
  launch({"invert_and_form_features", run.channels * ceil_div(run.ues, users),
          static_cast<unsigned>(round_up(threads, 32)), stream,
          users * run.ues * sizeof(ComplexDouble), Start::early},
         invert_and_form_features, run, grams, static_cast<int>(users));
}

}  // namespace

PrecodingPlan precoding_baseline(const PlainPrecoding& plain, void* stream) {
  return plain_precoding_plan(plain, EachOnGpu{stream});
}

// The stages run in turn and reuse one workspace, which is sized for the layers. The Gram matrices
// need less, because there are no more users than access points and every layer is at least four
// wide.
std::int64_t precoding_workspace_bytes(CellSizes size, int widest) {
  return 2 * kSides * size.all_nodes() * widest * std::int64_t{sizeof(float)};
}

PrecodingPlan precoding_tuned(CellSizes size, const FoldedNetwork& network, const float* weights,
                              void* workspace, void* stream) {
  return {"cliques",
          [=](const Precoding& run) {
            preprocess(run, static_cast<ComplexDouble*>(workspace), stream);
          },
          graph_inferences(size, network, weights, static_cast<float*>(workspace), stream),
          head_and_postprocessing(network, weights, static_cast<float*>(workspace), stream)};
}

}  // namespace bench::kernels::cuda
