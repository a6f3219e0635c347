// The baseline spike read-out, written as a framework would run it: one pass over memory for each
// operation, which tests every neuron against every label. spikes.hpp gives the maths and the
// layouts. Counting reads the dense and bit layouts one slot at a time, and takes an atomic
// addition for each spike in the sparse ones.
//
// `each(count, body)` is a parallel loop on either device, which calls `body(i)` for every i below
// `count`.
#pragma once

#include "kernels/spikes/spikes.hpp"

namespace bench::kernels {

BENCH_PORTABLE inline void add_atomically(std::int32_t* to, std::int32_t amount) {
#ifdef __CUDA_ARCH__
  atomicAdd(to, amount);
#else
  __atomic_fetch_add(to, amount, __ATOMIC_RELAXED);
#endif
}

template <class Each>
void clear_counts(SpikeSizes size, std::int32_t* counts, const Each& each) {
  each(size.samples * size.neurons, [=] BENCH_PORTABLE(std::int64_t i) { counts[i] = 0; });
}

/// Counts the spikes in a layout that stores every slot, which is the dense or the bit layout.
template <class Slots, class Each>
void count_plainly(Slots record, SpikeSizes size, std::int32_t* counts, const Each& each) {
  each(size.samples * size.neurons, [=] BENCH_PORTABLE(std::int64_t i) {
    const std::int64_t first = i / size.neurons * size.steps * size.neurons + i % size.neurons;
    std::int32_t count = 0;
    for (std::int64_t t = 0; t < size.steps; ++t) count += record.at(first + t * size.neurons);
    counts[i] = count;
  });
}

template <class Each>
void count_plainly(CooSpikes record, SpikeSizes size, std::int32_t* counts, const Each& each) {
  clear_counts(size, counts, each);
  each(record.count, [=] BENCH_PORTABLE(std::int64_t i) {
    add_atomically(counts + record.samples()[i] * size.neurons + record.neurons()[i],
                   record.values[i]);
  });
}

template <class Index, class Each>
void count_plainly(EventSpikes<Index> record, SpikeSizes size, std::int32_t* counts,
                   const Each& each) {
  clear_counts(size, counts, each);
  each(size.samples * size.steps, [=] BENCH_PORTABLE(std::int64_t row) {
    const std::int64_t sample = row / size.steps;
    const Index* neurons = record.neurons + record.sample_starts[sample];
    const std::uint32_t begin = row % size.steps == 0 ? 0 : record.step_ends[row - 1];
    for (std::uint32_t i = begin; i < record.step_ends[row]; ++i) {
      add_atomically(counts + sample * size.neurons + neurons[i], 1);
    }
  });
}

/// Predicts each sample's label from the counts, weighted by `proportions` unless that is null.
template <class Each>
void predict_plainly(Readout r, const float* proportions, std::int32_t* predictions,
                     const Each& each) {
  each(r.samples * r.labels, [=] BENCH_PORTABLE(std::int64_t i) {
    const std::int64_t label = i % r.labels;
    const std::int32_t* counts = r.counts + i / r.labels * r.neurons;
    double total = 0;
    std::int64_t members = 0;
    for (std::int64_t n = 0; n < r.neurons; ++n) {
      if (r.old_assignments[n] != label) continue;
      total += counts[n] * (proportions != nullptr ? proportions[n * r.labels + label] : 1.0);
      ++members;
    }
    r.scores[i] = label_score(total, members);
  });
  each(r.samples, [=] BENCH_PORTABLE(std::int64_t sample) {
    BestLabel best = BestLabel::none();
    for (std::int64_t l = 0; l < r.labels; ++l) best.offer(r.scores[sample * r.labels + l], l);
    predictions[sample] = best.label;
  });
}

/// Computes both predictions and the updated neurons from the counts.
template <class Each>
void read_out_plainly(Readout r, const Each& each) {
  predict_plainly(r, nullptr, r.all_activity, each);
  predict_plainly(r, r.old_proportions, r.proportion_weighting, each);
  each(r.labels * r.neurons, [=] BENCH_PORTABLE(std::int64_t i) {
    const std::int64_t label = i / r.neurons;
    const std::int64_t neuron = i % r.neurons;
    std::int64_t sum = 0;
    std::int32_t samples = 0;
    for (std::int64_t s = 0; s < r.samples; ++s) {
      if (r.sample_labels[s] != label) continue;
      sum += r.counts[s * r.neurons + neuron];
      ++samples;
    }
    r.label_sums[i] = sum;
    if (neuron == 0) r.label_samples[label] = samples;
  });
  each(r.neurons, [=] BENCH_PORTABLE(std::int64_t neuron) { update_neuron(r, neuron); });
}

}  // namespace bench::kernels
