// The spike read-out. The tuned form is three kernels. The first counts, a block to a sample, and
// reading the record bounds it; a few spare blocks meanwhile group the neurons by label. The other
// two are short: one scores each sample and adds it to its label's sums, and one updates the
// neurons.
#include <algorithm>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/spike_counts.cuh"
#include "kernels/cuda/spikes.hpp"
#include "kernels/spikes_baseline.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = kCountThreads;
constexpr int kTeam = 8;  // Threads that score one label together.

// With more neurons than this, a block adds straight to the counts in global memory.
constexpr std::int64_t kMostInShared = 8192;
constexpr std::int64_t kLeastSlotsPerBlock = 1 << 16;

// Threads that empty their counters are 16 or 32 neurons apart. A gap spreads them over the banks.
__host__ __device__ constexpr unsigned spread(unsigned neuron) { return neuron + neuron / 32; }

// Finds one label's place in the list of members and fills it, and clears the label's sums.
__device__ void group_label(const Readout& r, int label) {
  __shared__ int cursor;
  __shared__ int samples;
  if (threadIdx.x == 0) cursor = samples = 0;
  __syncthreads();
  int earlier = 0;
  int own_samples = 0;
  for (std::int64_t n = threadIdx.x; n < r.neurons; n += kThreads) {
    earlier += r.old_assignments[n] >= 0 && r.old_assignments[n] < label;
  }
  for (std::int64_t s = threadIdx.x; s < r.samples; s += kThreads) {
    own_samples += r.sample_labels[s] == label;
  }
  atomicAdd(&cursor, earlier);
  atomicAdd(&samples, own_samples);
  __syncthreads();
  for (std::int64_t n = threadIdx.x; n < r.neurons; n += kThreads) {
    r.label_sums[label * r.neurons + n] = 0;
    if (r.old_assignments[n] != label) continue;
    const int place = atomicAdd(&cursor, 1);
    r.members[place] = static_cast<int>(n);
    r.member_weights[place] = r.old_proportions[n * r.labels + label];
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (label == 0) r.member_starts[0] = 0;
  r.member_starts[label + 1] = cursor;
  r.label_samples[label] = samples;
}

// Unless one block has a whole sample in shared memory, the counts must start at zero.
template <class Layout, bool kShared>
__global__ void __launch_bounds__(kThreads) count_spikes(Layout record, Readout r, int parts) {
  extern __shared__ int histogram[];
  if (blockIdx.x < r.labels) return group_label(r, blockIdx.x);
  const unsigned block = blockIdx.x - static_cast<unsigned>(r.labels);
  const Share share{r, block / parts, static_cast<int>(block % parts), parts};
  int* counts = r.counts + share.sample * r.neurons;
  if constexpr (kShared) {
    const auto neurons = static_cast<unsigned>(r.neurons);
    for (unsigned n = threadIdx.x; n < neurons; n += kThreads) histogram[spread(n)] = 0;
    __syncthreads();
    count_share(record, share,
                [&](unsigned n, int amount) { atomicAdd(histogram + spread(n), amount); });
    __syncthreads();
    for (unsigned n = threadIdx.x; n < neurons; n += kThreads) {
      if (parts == 1) {
        counts[n] = histogram[spread(n)];
      } else {
        atomicAdd(counts + n, histogram[spread(n)]);
      }
    }
  } else {
    count_share(record, share, [&](unsigned n, int amount) {
      if (amount != 0) atomicAdd(counts + n, amount);
    });
  }
}

__global__ void __launch_bounds__(kThreads) score_samples(Readout r) {
  constexpr int kTeams = kThreads / kTeam;
  __shared__ BestLabel found[2][kTeams];
  const std::int64_t sample = blockIdx.x;
  const int* counts = r.counts + sample * r.neurons;
  const int team = threadIdx.x / kTeam;
  const unsigned team_mask = ((1U << kTeam) - 1) << (threadIdx.x % 32 / kTeam * kTeam);

  auto* sums =
      reinterpret_cast<unsigned long long*>(r.label_sums) + r.sample_labels[sample] * r.neurons;
#pragma unroll 4
  for (std::int64_t n = threadIdx.x; n < r.neurons; n += kThreads)
    atomicAdd(sums + n, __ldg(counts + n));

  BestLabel plain = BestLabel::none();
  BestLabel weighted = BestLabel::none();
  for (int label = team; label < r.labels; label += kTeams) {
    const unsigned begin = r.member_starts[label];
    const unsigned end = r.member_starts[label + 1];
    double total = 0;
    double weighted_total = 0;
#pragma unroll 4
    for (unsigned i = begin + threadIdx.x % kTeam; i < end; i += kTeam) {
      const double count = __ldg(counts + __ldg(r.members + i));
      total += count;
      weighted_total += count * __ldg(r.member_weights + i);
    }
    for (int distance = kTeam / 2; distance > 0; distance /= 2) {
      total += __shfl_xor_sync(team_mask, total, distance);
      weighted_total += __shfl_xor_sync(team_mask, weighted_total, distance);
    }
    plain.offer(label_score(total, end - begin), label);
    weighted.offer(label_score(weighted_total, end - begin), label);
  }
  if (threadIdx.x % kTeam == 0) {
    found[0][team] = plain;
    found[1][team] = weighted;
  }
  __syncthreads();
  if (threadIdx.x >= 2) return;
  BestLabel best = BestLabel::none();
  for (const BestLabel& other : found[threadIdx.x]) best.offer(other.score, other.label);
  (threadIdx.x == 0 ? r.all_activity : r.proportion_weighting)[sample] = best.label;
}

__global__ void update_neurons(Readout r) {
  if (thread_index() < r.neurons) update_neuron(r, thread_index());
}

// How many blocks share a sample: more than one only if the samples alone would not fill the GPU.
int parts_per_sample(const SpikeSizes& size) {
  const std::int64_t wanted = 8 * platform::cuda_attribute(cudaDevAttrMultiProcessorCount);
  const std::int64_t most = size.steps * size.neurons / kLeastSlotsPerBlock;
  return static_cast<int>(std::max<std::int64_t>(1, std::min(wanted / size.samples, most)));
}

template <class Layout>
void count_tuned(const Layout& record, const Readout& r, void* stream) {
  const int parts = parts_per_sample(r);
  const bool shared = r.neurons <= kMostInShared;
  if (parts > 1 || !shared) {
    platform::check_cuda(cudaMemsetAsync(r.counts, 0, r.samples * r.neurons * sizeof(int),
                                         static_cast<cudaStream_t>(stream)),
                         "cudaMemsetAsync");
  }
  const std::size_t shared_bytes = shared ? spread(r.neurons) * sizeof(int) : 0;
  launch({"count_spikes", r.labels + r.samples * parts, kThreads, stream, shared_bytes},
         shared ? count_spikes<Layout, true> : count_spikes<Layout, false>, record, r, parts);
}

template <class Body>
__global__ void for_each_index(std::int64_t count, Body body) {
  if (thread_index() < count) body(thread_index());
}

}  // namespace

struct EachOnGpu {
  void* stream;

  template <class Body>
  void operator()(std::int64_t count, const Body& body) const {
    if (count == 0) return;
    launch({"for_each_index", ceil_div(count, kThreads), kThreads, stream}, for_each_index<Body>,
           count, body);
  }
};

void spikes_baseline(const SpikeRecord& record, const Readout& readout, void* stream) {
  const EachOnGpu each{stream};
  std::visit([&](const auto& layout) { count_plainly(layout, readout, readout.counts, each); },
             record);
  read_out_plainly(readout, each);
}

void spikes_tuned(const SpikeRecord& record, const Readout& readout, void* stream) {
  std::visit([&](const auto& layout) { count_tuned(layout, readout, stream); }, record);
  launch({"score_samples", readout.samples, kThreads, stream}, score_samples, readout);
  launch({"update_neurons", ceil_div(readout.neurons, 32), 32, stream}, update_neurons, readout);
}

}  // namespace bench::kernels::cuda
