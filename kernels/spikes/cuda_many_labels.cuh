// The device code for the steps after counting, for any number of labels: predicting each sample's
// label and updating the neurons. spikes.hpp gives the maths and the layouts. The neurons and the
// samples are grouped by label, so every sum is a gather and needs no atomics. The counts are in
// the L2 cache, whose latency bounds the speed.
#pragma once

#include <cstdint>

#include "kernels/spikes/cuda_best_label.cuh"

namespace bench::kernels::cuda::many_labels {

constexpr int kThreads = 512;
constexpr int kWarps = kThreads / 32;
constexpr int kSamplesPerBlock = kWarps;
constexpr int kNeuronsPerBlock = 4;
// The number of loads that a thread has in flight. A load past the end of a group reads the group's
// last member again, and its result is ignored.
constexpr int kGathered = 8;

/// Writes one label's group in the list of neurons, or of samples, sorted by label. It first counts
/// the members of all lower labels, to find where the group starts.
__device__ inline void group_label(const Readout& r, int label, bool of_neurons) {
  const int* labels = of_neurons ? r.old_assignments : r.sample_labels;
  const std::int64_t count = of_neurons ? r.neurons : r.samples;
  const Groups groups = of_neurons ? r.neurons_by_label : r.samples_by_label;
  __shared__ int cursor;
  if (threadIdx.x == 0) cursor = 0;
  __syncthreads();
  int earlier = 0;
#pragma unroll 4
  for (std::int64_t i = threadIdx.x; i < count; i += blockDim.x) {
    earlier += labels[i] >= 0 && labels[i] < label;
  }
  atomicAdd(&cursor, earlier);
  __syncthreads();
  for (std::int64_t i = threadIdx.x; i < count; i += blockDim.x) {
    if (labels[i] != label) continue;
    const int place = atomicAdd(&cursor, 1);
    groups.members[place] = static_cast<int>(i);
    if (of_neurons) r.member_weights[place] = r.old_proportions[i * r.labels + label];
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (label == 0) groups.starts[0] = 0;
  groups.starts[label + 1] = cursor;
}

/// Predicts the labels of this block's samples. Each warp handles one sample, and each group of
/// eight lanes scores one label at a time.
__device__ inline void score_samples(const Readout& r, unsigned block) {
  constexpr int kTeam = 8;
  const std::int64_t sample = std::int64_t{block} * kSamplesPerBlock + threadIdx.x / 32;
  if (sample >= r.samples) return;
  const int* counts = r.counts + sample * r.neurons;
  const Groups& groups = r.neurons_by_label;
  const unsigned lane = threadIdx.x % 32;

  BestLabel plain = BestLabel::none();
  BestLabel weighted = BestLabel::none();
  for (int first = 0; first < r.labels; first += 32 / kTeam) {
    const int label = first + lane / kTeam;
    const bool exists = label < r.labels;
    const unsigned begin = exists ? __ldg(groups.starts + label) : 0;
    const unsigned end = exists ? __ldg(groups.starts + label + 1) : 0;
    double total = 0;
    double weighted_total = 0;
    for (unsigned batch = begin + lane % kTeam; batch < end; batch += kGathered * kTeam) {
#pragma unroll
      for (unsigned i = batch, step = 0; step < kGathered; ++step, i += kTeam) {
        const unsigned at = min(i, end - 1);
        const int count = __ldg(counts + __ldg(groups.members + at));
        const double counted = i < end ? count : 0;
        total += counted;
        weighted_total += counted * __ldg(r.member_weights + at);
      }
    }
    for (int distance = 1; distance < kTeam; distance *= 2) {
      total += __shfl_xor_sync(kWholeWarp, total, distance);
      weighted_total += __shfl_xor_sync(kWholeWarp, weighted_total, distance);
    }
    if (!exists) continue;
    plain.offer(label_score(total, end - begin), label);
    weighted.offer(label_score(weighted_total, end - begin), label);
  }
  const int plain_label = best_of_lanes(plain, kTeam).label;
  const int weighted_label = best_of_lanes(weighted, kTeam).label;
  if (lane != 0) return;
  r.all_activity[sample] = plain_label;
  r.proportion_weighting[sample] = weighted_label;
}

/// Updates this block's neurons, which are adjacent in `counts`. Each warp handles one label at a
/// time, and its lanes read eight of that label's samples at once for each neuron.
__device__ inline void update_neurons(const Readout& r, unsigned block) {
  constexpr int kAtOnce = 32 / kNeuronsPerBlock;
  __shared__ double totals[kWarps][kNeuronsPerBlock];
  __shared__ BestLabel bests[kWarps][kNeuronsPerBlock];
  const unsigned warp = threadIdx.x / 32;
  const unsigned lane = threadIdx.x % 32;
  const std::int64_t wanted = std::int64_t{block} * kNeuronsPerBlock + lane % kNeuronsPerBlock;
  const std::int64_t neuron = min(wanted, r.neurons - 1);
  const bool writes = lane < kNeuronsPerBlock && wanted == neuron;
  const Groups& groups = r.samples_by_label;

  double total = 0;
  for (int label = warp; label < r.labels; label += kWarps) {
    const unsigned begin = __ldg(groups.starts + label);
    const unsigned end = __ldg(groups.starts + label + 1);
    std::int64_t sum = 0;
    for (unsigned batch = begin + lane / kNeuronsPerBlock; batch < end;
         batch += kGathered * kAtOnce) {
#pragma unroll
      for (unsigned i = batch, step = 0; step < kGathered; ++step, i += kAtOnce) {
        const int count =
            __ldg(r.counts + __ldg(groups.members + min(i, end - 1)) * r.neurons + neuron);
        sum += i < end ? count : 0;
      }
    }
    for (int distance = kNeuronsPerBlock; distance < 32; distance *= 2) {
      sum += __shfl_xor_sync(kWholeWarp, sum, distance);
    }
    const double rate =
        updated_rate(r.alpha, r.old_rates[neuron * r.labels + label], sum, end - begin);
    if (writes) r.rates[neuron * r.labels + label] = static_cast<float>(rate);
    total += rate;
  }
  if (writes) totals[warp][lane] = total;
  __syncthreads();

  if (writes) {
    total = 0;
    for (const auto& part : totals) total += part[lane];
    const double scale = total != 0 ? 1 / total : 0;
    BestLabel best = BestLabel::none();
    for (int label = warp; label < r.labels; label += kWarps) {
      const double share = r.rates[neuron * r.labels + label] * scale;
      r.proportions[neuron * r.labels + label] = static_cast<float>(share);
      best.offer(share, label);
    }
    bests[warp][lane] = best;
  }
  __syncthreads();

  if (!writes || warp != 0) return;
  BestLabel best = BestLabel::none();
  for (const auto& part : bests) best.offer(part[lane].score, part[lane].label);
  r.assignments[neuron] = best.label;
}

}  // namespace bench::kernels::cuda::many_labels
