// The read-out of a spike record [samples, steps, neurons], and the layouts in which the record is
// stored. A slot is one element of the record, and is 1 if the neuron spiked at that step.
//
// counts[s, n] is the sum of the spikes over the steps. `all_activity` predicts, for each sample,
// the label whose assigned neurons have the highest mean count. `proportion_weighting` does the
// same with each count multiplied by old_proportions[n, label]. Then, for each label that has
// samples, rates[n, label] = alpha * old_rates[n, label] + the mean count over those samples. A
// neuron's new proportions are its rates divided by their sum, and it is assigned to the label with
// the highest proportion.
#pragma once

#include <cstdint>
#include <variant>

#include "kernels/common/portable.hpp"

namespace bench::kernels {

/// One byte per slot, which is 0 or 1.
struct DenseSpikes {
  const std::uint8_t* slots;

  BENCH_PORTABLE int at(std::int64_t slot) const { return slots[slot]; }
};

/// One bit per slot, from the lowest bit up, with no padding between rows or samples.
struct BitSpikes {
  const std::uint32_t* words;

  BENCH_PORTABLE int at(std::int64_t slot) const {
    return static_cast<int>(words[slot / 32] >> (slot % 32) & 1);
  }
};

/// PyTorch's coalesced COO: indices [3, count] of sample, step and neuron, sorted, and the values.
struct CooSpikes {
  const std::int64_t* indices;
  const std::uint8_t* values;
  std::int64_t count;

  BENCH_PORTABLE const std::int64_t* samples() const { return indices; }
  BENCH_PORTABLE const std::int64_t* neurons() const { return indices + 2 * count; }
};

/// The neuron of each spike, in order of sample and step.
template <class Index>
struct EventSpikes {
  const Index* neurons;
  const std::int64_t* sample_starts;  ///< [samples + 1], into `neurons`
  const std::uint32_t* step_ends;     ///< [samples, steps], from the start of the sample
};

using SpikeRecord = std::variant<DenseSpikes, BitSpikes, CooSpikes, EventSpikes<std::uint16_t>,
                                 EventSpikes<std::uint32_t>>;

struct SpikeSizes {
  std::int64_t samples;
  std::int64_t steps;
  std::int64_t neurons;
  std::int64_t labels;
};

/// Indices sorted by their labels.
struct Groups {
  std::int32_t* starts;  ///< [labels + 1], into `members`
  std::int32_t* members;
};

/// The inputs, outputs and working memory of one read-out, apart from the spike record.
struct Readout : SpikeSizes {
  double alpha;
  const std::int32_t* sample_labels;
  const std::int32_t* old_assignments;  ///< -1 for none
  const float* old_proportions;         ///< [neurons, labels]
  const float* old_rates;

  std::int32_t* counts;  ///< [samples, neurons]
  std::int32_t* all_activity;
  std::int32_t* proportion_weighting;
  std::int32_t* assignments;
  float* proportions;
  float* rates;

  // Working memory. Nothing in it is kept from one run to the next.
  Groups neurons_by_label;
  Groups samples_by_label;
  /// [neurons]: each neuron's proportion for its own label, in the order of `neurons_by_label`
  /// if that is used
  float* member_weights;
  std::int64_t* label_sums;     ///< [labels, neurons]: counts summed over a label's samples
  std::int32_t* label_samples;  ///< [labels]: how many samples have the label
  std::int32_t* label_neurons;  ///< [labels]: the same for neurons
  double* scores;               ///< [samples, labels], for the baseline only
};

/// Keeps the label with the highest score offered so far. Ties go to the lowest label.
struct BestLabel {
  double score;
  std::int32_t label;

  BENCH_PORTABLE static BestLabel none() { return {0, -1}; }

  BENCH_PORTABLE void offer(double new_score, std::int64_t new_label) {
    if (new_label < 0) return;
    if (label < 0 || new_score > score || (new_score == score && new_label < label)) {
      *this = {new_score, static_cast<std::int32_t>(new_label)};
    }
  }
};

/// Returns the mean over a label's members, or 0 if the label has none.
BENCH_PORTABLE inline double label_score(double total, std::int64_t members) {
  return members > 0 ? total / static_cast<double>(members) : 0;
}

/// Returns a neuron's new rate for a label. `samples` is the number of samples with that label, and
/// `sum` is the neuron's total count over them.
BENCH_PORTABLE inline double updated_rate(double alpha, double old, std::int64_t sum,
                                          std::int64_t samples) {
  return samples == 0 ? old : alpha * old + label_score(static_cast<double>(sum), samples);
}

/// Works out one neuron's new rates, proportions and assignment from `label_sums`.
BENCH_PORTABLE inline void update_neuron(const Readout& r, std::int64_t neuron) {
  const auto new_rate = [&](std::int64_t label) {
    return updated_rate(r.alpha, r.old_rates[neuron * r.labels + label],
                        r.label_sums[label * r.neurons + neuron], r.label_samples[label]);
  };
  double total = 0;
  for (std::int64_t label = 0; label < r.labels; ++label) total += new_rate(label);
  const double scale = total != 0 ? 1 / total : 0;
  BestLabel best = BestLabel::none();
  for (std::int64_t label = 0; label < r.labels; ++label) {
    const double rate = new_rate(label);
    r.rates[neuron * r.labels + label] = static_cast<float>(rate);
    r.proportions[neuron * r.labels + label] = static_cast<float>(rate * scale);
    best.offer(rate * scale, label);
  }
  r.assignments[neuron] = best.label;
}

}  // namespace bench::kernels
