// The GPU's preprocessing (Gram matrix, inverse and features) and postprocessing; precoding.hpp
// gives the maths and the layout.
//
// One channel needs little arithmetic, so the speed is bound by the launches and by the inverse,
// whose pivots must be processed one after another. The Gram matrix and the features are spread
// over the whole GPU. Each channel's inverse is computed in the registers of one block.
#include "kernels/common/cuda_each.cuh"
#include "kernels/precoding/cuda.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kLanesPerEntry = 8;
constexpr int kEntriesHeld = 3;  // The most entries of the upper triangle that a thread holds.
constexpr int kMostHeldUes = 77;
constexpr int kMostThreads = 1024;
static_assert(kMostHeldUes * (kMostHeldUes + 1) / 2 <= kEntriesHeld * kMostThreads);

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

// Replaces each Gram matrix with minus its inverse; see `swept` in precoding.hpp. The matrix stays
// Hermitian, so a step needs only the pivot's column in shared memory. In that copy of the column,
// the pivot itself is replaced by its reciprocal.
template <int kHeld>
__global__ void __launch_bounds__(kMostThreads) sweep_grams(ComplexDouble* grams, int k) {
  __shared__ ComplexDouble columns[2][kMostHeldUes];
  ComplexDouble* gram = grams + std::int64_t{blockIdx.x} * k * k;
  int i[kHeld];
  int j[kHeld];
  ComplexDouble held[kHeld];
#pragma unroll
  for (int n = 0; n < kHeld; ++n) {
    const int place = n * blockDim.x + threadIdx.x;
    j[n] = static_cast<int>((sqrtf(8.0F * place + 1.5F) - 1) / 2);
    i[n] = place - j[n] * (j[n] + 1) / 2;
  }
  await_previous();
#pragma unroll
  for (int n = 0; n < kHeld; ++n) held[n] = j[n] < k ? gram[i[n] * k + j[n]] : ComplexDouble{0, 0};
  for (int p = 0; p < k; ++p) {
    ComplexDouble* column = columns[p % 2];
#pragma unroll
    for (int n = 0; n < kHeld; ++n) {
      if (j[n] == p) column[i[n]] = i[n] == p ? ComplexDouble{__drcp_rn(held[n].re), 0} : held[n];
      if (i[n] == p && j[n] > p && j[n] < k) column[j[n]] = conjugate(held[n]);
    }
    __syncthreads();
#pragma unroll
    for (int n = 0; n < kHeld; ++n) {
      if (j[n] >= k) continue;
      held[n] =
          swept(held[n], column[i[n]], conjugate(column[j[n]]), column[p].re, i[n] == p, j[n] == p);
    }
  }
#pragma unroll
  for (int n = 0; n < kHeld; ++n) {
    if (j[n] >= k) continue;
    gram[j[n] * k + i[n]] = conjugate(held[n]);
    gram[i[n] * k + j[n]] = held[n];
  }
}

__global__ void __launch_bounds__(kThreads)
    form_features(Precoding run, const ComplexDouble* swept_grams) {
  await_previous();
  const std::int64_t node = thread_index();
  if (node < run.all_nodes()) store_features(run, node, pseudo_inverse_at(run, swept_grams, node));
}

void preprocess(const Precoding& run, ComplexDouble* grams, void* stream) {
  const std::int64_t entries = run.channels * run.ues * run.ues;
  launch({"form_grams", ceil_div(entries * kLanesPerEntry, kThreads), kThreads, stream}, form_grams,
         run, grams);
  if (run.ues > kMostHeldUes) {
    grams = sweep_plainly(run, grams, EachOnGpu{stream});
  } else {
    const std::int64_t upper = run.ues * (run.ues + 1) / 2;
    const int held = upper <= kMostThreads ? 1 : kEntriesHeld;
    const auto threads = static_cast<unsigned>(round_up(ceil_div(upper, held), 32));
    launch({"sweep_grams", run.channels, threads, stream, 0, Start::early},
           held == 1 ? sweep_grams<1> : sweep_grams<kEntriesHeld>, grams,
           static_cast<int>(run.ues));
  }
  launch({"form_features", ceil_div(run.all_nodes(), kThreads), kThreads, stream, 0, Start::early},
         form_features, run, grams);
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

PrecodingPlan precoding_tuned(const FoldedNetwork& network, const float* weights, void* workspace,
                              void* stream) {
  return {"cliques",
          [=](const Precoding& run) {
            preprocess(run, static_cast<ComplexDouble*>(workspace), stream);
          },
          graph_inferences(network, weights, static_cast<float*>(workspace), stream),
          [=](const Precoding& run) { postprocess_plainly(run, EachOnGpu{stream}); }};
}

}  // namespace bench::kernels::cuda
