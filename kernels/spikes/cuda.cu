// The spike read-out on the GPU; spikes.hpp gives the maths and the layouts.
//
// The tuned form has two kernels. The first counts the spikes, usually with one block per sample,
// and is bound by reading the record. A few extra blocks of that kernel meanwhile count or group
// each label's neurons and samples. The second kernel is short: some of its blocks score the
// samples, and the others update the neurons.
#include <algorithm>
#include <type_traits>

#include "kernels/common/cuda_each.cuh"
#include "kernels/spikes/baseline.hpp"
#include "kernels/spikes/cuda.hpp"
#include "kernels/spikes/cuda_counts.cuh"
#include "kernels/spikes/cuda_few_labels.cuh"
#include "kernels/spikes/cuda_many_labels.cuh"

namespace bench::kernels::cuda {
namespace {

// Dense samples are long. Larger blocks finish each one sooner, which shortens the time at the end
// of the kernel in which the GPU is only partly busy. The other layouts' samples are short, so as
// many of their blocks are resident as have registers enough for their loads.
template <class Layout>
constexpr bool kIsDense = std::is_same_v<Layout, DenseSpikes>;
template <class Layout>
constexpr int kCountThreads = kIsDense<Layout> ? 256 : kSparseThreads;
#if __CUDA_ARCH__ >= 800
constexpr int kMostShortBlocks = 12;
#else
constexpr int kMostShortBlocks = 8;
#endif
template <class Layout>
constexpr int kResidentBlocks = kIsDense<Layout>                    ? 4
                                : std::is_same_v<Layout, BitSpikes> ? 8
                                                                    : kMostShortBlocks;

// With more neurons than this, a block adds straight to the counts in global memory.
constexpr std::int64_t kMostInShared = 8192;
constexpr std::int64_t kLeastSlotsPerBlock = 1 << 16;

// Returns a neuron's index in the histogram. When adjacent threads flush packed counters they are
// 16 or 32 neurons apart, so a padding word after every 32 avoids bank conflicts.
template <class Layout>
__host__ __device__ constexpr unsigned spread(unsigned neuron) {
  return kIsDense<Layout> || std::is_same_v<Layout, BitSpikes> ? neuron + neuron / 32 : neuron;
}

__host__ __device__ unsigned label_blocks(const SpikeSizes& size) {
  return static_cast<unsigned>(size.labels) * (few_labels::suits(size) ? 1 : 2);
}

// The counts must be zeroed beforehand, unless each sample is counted by a single block in shared
// memory.
template <class Layout, bool kShared>
__global__ void __launch_bounds__(kCountThreads<Layout>, kResidentBlocks<Layout>)
    count_spikes(Layout record, Readout r, int parts) {
  extern __shared__ int histogram[];
  await_previous();  // Lets the read-out start early.
  if (blockIdx.x < label_blocks(r)) {
    if (few_labels::suits(r)) return few_labels::survey_label(r, blockIdx.x);
    return many_labels::group_label(r, blockIdx.x / 2, blockIdx.x % 2 == 0);
  }
  const unsigned block = blockIdx.x - label_blocks(r);
  const Share share{r, block / parts, static_cast<int>(block % parts), parts};
  int* counts = r.counts + share.sample * r.neurons;
  if constexpr (kShared) {
    const auto neurons = static_cast<unsigned>(r.neurons);
    for (unsigned n = threadIdx.x; n < neurons; n += kCountThreads<Layout>)
      histogram[spread<Layout>(n)] = 0;
    __syncthreads();
    count_share(record, share,
                [&](unsigned n, int amount) { atomicAdd(histogram + spread<Layout>(n), amount); });
    __syncthreads();
    for (unsigned n = threadIdx.x; n < neurons; n += kCountThreads<Layout>) {
      if (parts == 1) {
        counts[n] = histogram[spread<Layout>(n)];
      } else {
        atomicAdd(counts + n, histogram[spread<Layout>(n)]);
      }
    }
  } else {
    count_share(record, share, [&](unsigned n, int amount) {
      if (amount != 0) atomicAdd(counts + n, amount);
    });
  }
}

__global__ void __launch_bounds__(few_labels::kThreads, 3)
    read_out_few_labels(Readout r, unsigned neuron_blocks) {
  if (blockIdx.x < neuron_blocks) return few_labels::update_neurons(r, blockIdx.x);
  few_labels::score_samples(r, blockIdx.x - neuron_blocks);
}

__global__ void __launch_bounds__(many_labels::kThreads, 2)
    read_out_many_labels(Readout r, unsigned neuron_blocks) {
  if (blockIdx.x < neuron_blocks) return many_labels::update_neurons(r, blockIdx.x);
  many_labels::score_samples(r, blockIdx.x - neuron_blocks);
}

// Returns how many blocks share a sample. It is more than one only if one block per sample would
// not fill the GPU.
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
  const std::size_t shared_bytes = shared ? spread<Layout>(r.neurons) * sizeof(int) : 0;
  launch({"count_spikes", label_blocks(r) + r.samples * parts, kCountThreads<Layout>, stream,
          shared_bytes},
         shared ? count_spikes<Layout, true> : count_spikes<Layout, false>, record, r, parts);
}

}  // namespace

void spikes_baseline(const SpikeRecord& record, const Readout& readout, void* stream) {
  const EachOnGpu each{stream};
  std::visit([&](const auto& layout) { count_plainly(layout, readout, readout.counts, each); },
             record);
  read_out_plainly(readout, each);
}

void spikes_tuned(const SpikeRecord& record, const Readout& readout, void* stream) {
  std::visit([&](const auto& layout) { count_tuned(layout, readout, stream); }, record);
  const auto read_out = [&](auto* kernel, unsigned threads, int neurons_each, Start start) {
    const std::int64_t neuron_blocks = ceil_div(readout.neurons, neurons_each);
    launch({"read_out", neuron_blocks + ceil_div(readout.samples, threads / 32), threads, stream, 0,
            start},
           kernel, readout, static_cast<unsigned>(neuron_blocks));
  };
  if (few_labels::suits(readout))
    return read_out(read_out_few_labels, few_labels::kThreads, few_labels::kNeuronsPerBlock,
                    Start::early);
  // This one cannot start early, because it loads the counts through the read-only cache.
  read_out(read_out_many_labels, many_labels::kThreads, many_labels::kNeuronsPerBlock,
           Start::after);
}

}  // namespace bench::kernels::cuda
