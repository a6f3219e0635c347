// The device code for the steps after counting, if there are few labels: predicting each sample's
// label and updating the neurons. spikes.hpp gives the maths and the layouts. The counts are in the
// L2 cache, whose latency bounds the speed. So no load depends on another, and the sums by label
// are made in shared memory.
#pragma once

#include <cstdint>

#include "kernels/spikes/cuda_best_label.cuh"

namespace bench::kernels::cuda::few_labels {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;
constexpr int kSamplesPerBlock = kWarps;
constexpr int kNeuronsPerBlock = 4;

constexpr int kMostLabels = 16;

/// A neuron's count over all the samples must also fit in 32 bits.
__host__ __device__ inline bool suits(const SpikeSizes& size) {
  return size.labels <= kMostLabels && size.samples * size.steps <= UINT32_MAX;
}

/// Counts a label's neurons and samples, and notes those neurons' proportions for it.
__device__ inline void survey_label(const Readout& r, int label) {
  __shared__ int members[2];
  if (threadIdx.x < 2) members[threadIdx.x] = 0;
  __syncthreads();
  int neurons = 0;
  int samples = 0;
#pragma unroll 4
  for (std::int64_t i = threadIdx.x; i < r.samples; i += blockDim.x)
    samples += r.sample_labels[i] == label;
  for (std::int64_t i = threadIdx.x; i < r.neurons; i += blockDim.x) {
    const int own = r.old_assignments[i];
    neurons += own == label;
    if (max(own, 0) == label) r.member_weights[i] = r.old_proportions[i * r.labels + label];
  }
  atomicAdd(members, neurons);
  atomicAdd(members + 1, samples);
  __syncthreads();
  if (threadIdx.x != 0) return;
  r.label_neurons[label] = members[0];
  r.label_samples[label] = members[1];
}

/// Predicts the labels of this block's samples, with a warp for each. In the end, its even lanes
/// have the labels' plain scores, and its odd lanes the weighted ones.
__device__ inline void score_samples(const Readout& r, unsigned block) {
  constexpr int kEach = 16;  // The float32 sums are of at most so many values for each lane.
  // Each lane's own sums of the counts, plain and weighted. The rows are padded.
  __shared__ float2 of_warps[kWarps][kMostLabels][33];
  auto& scores = of_warps[threadIdx.x / 32];
  const std::int64_t sample = std::int64_t{block} * kSamplesPerBlock + threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const int label = lane / 2;

  await_previous();
  if (sample >= r.samples) return;
  const int members = label < r.labels ? r.label_neurons[label] : 0;
  double total = 0;
  for (std::int64_t neuron = lane; neuron - lane < r.neurons; neuron += 32 * kEach) {
    const auto left = static_cast<int>(min(r.neurons - neuron, std::int64_t{32 * kEach}));
    int assigned[kEach];
    int count[kEach];
    float weight[kEach];
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      assigned[i] = 32 * i < left ? r.old_assignments[neuron + 32 * i] : -1;
      count[i] = 32 * i < left ? r.counts[sample * r.neurons + neuron + 32 * i] : 0;
      weight[i] = 32 * i < left ? r.member_weights[neuron + 32 * i] : 0;
    }
    __syncwarp();
#pragma unroll
    for (auto& of_label : scores) of_label[lane] = {0, 0};
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      if (assigned[i] < 0) continue;
      float2& sums = scores[assigned[i]][lane];
      sums = {sums.x + count[i], sums.y + count[i] * weight[i]};
    }
    __syncwarp();
    float sums[4] = {};
#pragma unroll
    for (int other = 0; other < 32; ++other)
      sums[other % 4] += reinterpret_cast<const float*>(scores[label] + other)[lane % 2];
    total += (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  const BestLabel best =
      best_of_lanes({label_score(total, members), label < r.labels ? label : -1}, 2);
  if (lane < 2) (lane == 0 ? r.all_activity : r.proportion_weighting)[sample] = best.label;
}

using LabelSums = unsigned[kMostLabels][kNeuronsPerBlock];

/// Sums the counts of this block's neurons over each label's samples. A thread has one of the
/// neurons, and some of the samples.
__device__ inline void sum_by_label(const Readout& r, std::int64_t first_neuron, LabelSums& sums) {
  constexpr int kEach = 24;
  constexpr int kAtOnce = kThreads / kNeuronsPerBlock;
  const int own = threadIdx.x % kNeuronsPerBlock;
  const std::int64_t neuron = min(first_neuron + own, r.neurons - 1);
  for (std::int64_t sample = threadIdx.x / kNeuronsPerBlock; sample < r.samples;
       sample += kAtOnce * kEach) {
    const auto left = static_cast<int>(min(r.samples - sample, std::int64_t{kAtOnce * kEach}));
    const int* counts = r.counts + sample * r.neurons + neuron;
    int label[kEach];
    int count[kEach];
#pragma unroll
    for (int i = 0; i < kEach; ++i, counts += kAtOnce * r.neurons) {
      label[i] = kAtOnce * i < left ? r.sample_labels[sample + kAtOnce * i] : 0;
      count[i] = kAtOnce * i < left ? *counts : 0;
    }
#pragma unroll
    for (int i = 0; i < kEach; ++i) atomicAdd(&sums[label[i]][own], count[i]);
  }
}

/// Updates this block's neurons, which are adjacent in `counts`. In the end each has a warp, with a
/// lane for each label.
__device__ inline void update_neurons(const Readout& r, unsigned block) {
  __shared__ LabelSums sums;
  const int own = threadIdx.x / 32;
  const int label = threadIdx.x % 32;
  const std::int64_t neuron = std::int64_t{block} * kNeuronsPerBlock + own;
  const bool has_neuron = own < kNeuronsPerBlock && neuron < r.neurons;
  const bool exists = has_neuron && label < r.labels;
  if (own < kNeuronsPerBlock && label < kMostLabels) sums[label][own] = 0;
  const float old_rate = exists ? r.old_rates[neuron * r.labels + label] : 0;
  __syncthreads();

  await_previous();
  const int samples = exists ? r.label_samples[label] : 0;
  sum_by_label(r, neuron - own, sums);
  __syncthreads();
  if (!has_neuron) return;
  const double rate = exists ? updated_rate(r.alpha, old_rate, sums[label][own], samples) : 0;
  const double total = sum_over_lanes(rate, 32);
  const double share = rate * (total != 0 ? 1 / total : 0);
  const BestLabel best = best_of_lanes({share, exists ? label : -1}, 1);
  if (!exists) return;
  r.rates[neuron * r.labels + label] = static_cast<float>(rate);
  r.proportions[neuron * r.labels + label] = static_cast<float>(share);
  if (label == 0) r.assignments[neuron] = best.label;
}

}  // namespace bench::kernels::cuda::few_labels
