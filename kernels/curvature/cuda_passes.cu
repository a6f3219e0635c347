// The reductions at the end of a Gauss-Newton product: the weighted sums of a matrix's rows
// (`RowSum`), and Gv = scale * (the sum of the partial gradients) + damping * v. passes.hpp gives
// the layouts.
//
// Memory bandwidth bounds a large reduction, and launch overhead bounds a small one. So the row
// sums of different layers share a launch, and so do the segments of Gv.
#include <tuple>

#include "kernels/common/cuda_launch.cuh"
#include "kernels/curvature/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;

// Jobs that share one launch. Each job has a consecutive range of blocks, which ends at `ends[i]`.
template <class Job>
struct Jobs {
  static constexpr int kMost = 16;

  Job jobs[kMost];
  unsigned ends[kMost];

  // Returns the job that this block belongs to, and sets `block` to its index within that job.
  __device__ const Job& own(unsigned& block) const {
    int i = 0;
    while (blockIdx.x >= ends[i]) ++i;
    block = blockIdx.x - (i > 0 ? ends[i - 1] : 0);
    return jobs[i];
  }
};

template <class Job, class Blocks, class Launcher>
void launch_jobs(const std::vector<Job>& all, const Blocks& blocks_for,
                 const Launcher& launch_some) {
  for (std::size_t first = 0; first < all.size(); first += Jobs<Job>::kMost) {
    Jobs<Job> some{};
    std::int64_t blocks = 0;
    for (std::size_t i = 0; i < Jobs<Job>::kMost && first + i < all.size(); ++i) {
      some.jobs[i] = all[first + i];
      some.ends[i] = static_cast<unsigned>(blocks += blocks_for(some.jobs[i]));
    }
    launch_some(some, blocks);
  }
}

constexpr int kPerLane = 4;
constexpr int kStripColumns = 32 * kPerLane;

// Sums the rows [`first`, `end`) of a strip of 32 * `kColumnsEach` columns, with the warps taking
// rows in turn. Thread i returns the sums of the strip's column i: the weighted, and the plain.
template <int kColumnsEach>
__device__ float2 sum_strip(const float* weights, const float* matrix, std::int64_t columns,
                            std::int64_t column, std::int64_t first, std::int64_t end) {
  constexpr int kBatch = 8;  // The rows whose loads a warp has in flight.
  __shared__ float2 partial[kWarps][32 * kColumnsEach];
  const int lane = threadIdx.x % 32;
  float2 sums[kColumnsEach] = {};
  const auto last = static_cast<int>(min(columns - 1 - column, std::int64_t{32 * kColumnsEach}));
  for (std::int64_t row = first + threadIdx.x / 32; row < end; row += kBatch * kWarps) {
    const auto left = static_cast<int>(min(end - row, std::int64_t{kBatch * kWarps}));
    const float* line = matrix + row * columns + column;
    float factors[kBatch];
    float values[kBatch][kColumnsEach];
#pragma unroll
    for (int b = 0; b < kBatch; ++b, line += kWarps * columns) {
      factors[b] = weights != nullptr && b * kWarps < left ? weights[row + b * kWarps] : 1;
#pragma unroll
      for (int i = 0; i < kColumnsEach; ++i)
        values[b][i] = b * kWarps < left && 32 * i + lane <= last ? line[32 * i + lane] : 0;
    }
#pragma unroll
    for (int n = 0; n < kBatch * kColumnsEach; ++n) {
      const float value = values[n / kColumnsEach][n % kColumnsEach];
      float2& sum = sums[n % kColumnsEach];
      sum = {sum.x + factors[n / kColumnsEach] * value, sum.y + value};
    }
  }
#pragma unroll
  for (int i = 0; i < kColumnsEach; ++i) partial[threadIdx.x / 32][32 * i + lane] = sums[i];
  __syncthreads();
  float2 sum{};
#pragma unroll
  for (const auto& of_warp : partial) {
    const float2 part = of_warp[threadIdx.x % (32 * kColumnsEach)];
    sum = {sum.x + part.x, sum.y + part.y};
  }
  return sum;
}

// The gradients of a single input's weights and of the bias beside them sum the same rows.
struct PairedRowSum : RowSum {
  float* plain_partials;  // Null, or where the sums without weights go.
};

std::vector<PairedRowSum> paired(const std::vector<RowSum>& all) {
  const auto rows_of = [](const RowSum& job) {
    return std::tuple(job.matrix, job.rows, job.columns, job.slices);
  };
  std::vector<PairedRowSum> pairs;
  for (const RowSum& job : all) {
    if (!pairs.empty() && pairs.back().plain_partials == nullptr && job.weights == nullptr &&
        rows_of(job) == rows_of(pairs.back())) {
      pairs.back().plain_partials = job.partials;
    } else {
      pairs.push_back({job, nullptr});
    }
  }
  return pairs;
}

__global__ void __launch_bounds__(kThreads, 4)
    sum_row_slices(const __grid_constant__ Jobs<PairedRowSum> jobs) {
  unsigned block = 0;
  const PairedRowSum job = jobs.own(block);
  const auto strips = static_cast<unsigned>(ceil_div(job.columns, kStripColumns));
  const std::int64_t slice = block / strips;
  const std::int64_t column = std::int64_t{block % strips} * kStripColumns;
  const std::int64_t rows = ceil_div(job.rows, job.slices);
  await_previous();
  const float2 sum = sum_strip<kPerLane>(job.weights, job.matrix, job.columns, column, slice * rows,
                                         min((slice + 1) * rows, job.rows));
  if (threadIdx.x >= kStripColumns || column + threadIdx.x >= job.columns) return;
  const std::int64_t at = slice * job.columns + column + threadIdx.x;
  job.partials[at] = sum.x;
  if (job.plain_partials != nullptr) job.plain_partials[at] = sum.y;
}

__host__ __device__ int finished_per_block(const Segment& segment) {
  return segment.count > 1 ? 32 : kPerLane * kThreads;
}

__global__ void __launch_bounds__(kThreads)
    finish_segments(const Curvature product, const __grid_constant__ Jobs<Segment> jobs) {
  unsigned block = 0;
  const Segment segment = jobs.own(block);
  const std::int64_t first = std::int64_t{block} * finished_per_block(segment);
  const std::int64_t end = min(first + finished_per_block(segment), segment.length);
  await_previous();
  float along[kPerLane];
  float sums[kPerLane];
#pragma unroll
  for (int i = 0; i < kPerLane; ++i) {
    const std::int64_t at = first + i * kThreads + threadIdx.x;
    along[i] = at < end ? product.v[segment.offset + at] : 0;
    sums[i] = at < end && segment.count == 1 ? segment.partials[at] : 0;
  }
  if (segment.count > 1)
    sums[0] = sum_strip<1>(nullptr, segment.partials, segment.length, first, 0, segment.count).y;
#pragma unroll
  for (int i = 0; i < kPerLane; ++i) {
    const std::int64_t at = first + i * kThreads + threadIdx.x;
    if (at < end)
      product.gv[segment.offset + at] = sums[i] * product.scale + product.damping * along[i];
  }
}

}  // namespace

void finish_product(const Curvature& product, const std::vector<Segment>& segments, void* stream) {
  launch_jobs(
      segments,
      [](const Segment& segment) { return ceil_div(segment.length, finished_per_block(segment)); },
      [&](const Jobs<Segment>& some, std::int64_t blocks) {
        launch({"finish_segments", blocks, kThreads, stream, 0, Start::early}, finish_segments,
               product, some);
      });
}

CurvaturePasses curvature_passes(Arithmetic of_walks, void* stream) {
  const auto sum_rows = [=](const std::vector<RowSum>& all) {
    launch_jobs(
        paired(all),
        [](const RowSum& job) { return job.slices * ceil_div(job.columns, kStripColumns); },
        [&](const Jobs<PairedRowSum>& some, std::int64_t blocks) {
          launch({"sum_row_slices", blocks, kThreads, stream, 0, Start::early}, sum_row_slices,
                 some);
        });
  };
  return {[=](const std::vector<Combine>& jobs) { combine_all(jobs, stream); },
          [=](const Walk& walk) { walk_steps(walk, of_walks, stream); }, sum_rows,
          [=](const Curvature& product, const std::vector<Segment>& segments) {
            finish_product(product, segments, stream);
          }};
}

}  // namespace bench::kernels::cuda
