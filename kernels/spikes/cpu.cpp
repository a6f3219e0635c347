// The spike read-out on the CPU; spikes.hpp gives the maths and the layouts. The tuned form scores
// each sample as soon as it has been counted, while its counts are in the cache, and visits only
// the neurons assigned to each label. Reading the spike record bounds the speed.
#include "kernels/spikes/cpu.hpp"

#include <algorithm>
#include <utility>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/spikes/baseline.hpp"

namespace bench::kernels::cpu {
namespace {

constexpr double kLeastSlotsPerThread = 1 << 18;
constexpr double kLeastCountsPerThread = 1 << 15;

int threads_for_record(const SpikeSizes& size, int threads) {
  return threads_for(static_cast<double>(size.samples * size.steps * size.neurons),
                     kLeastSlotsPerThread, threads);
}

// Groups the neurons by label with a counting sort. `starts[l + 1]` serves as the write cursor of
// label l, so it finishes at the end of that group, which is the start of the next.
void group_neurons(const Readout& r) {
  std::int32_t* cursors = r.neurons_by_label.starts + 1;
  std::fill_n(r.neurons_by_label.starts, r.labels + 1, 0);
  for (std::int64_t n = 0; n < r.neurons; ++n) {
    if (r.old_assignments[n] >= 0) ++cursors[r.old_assignments[n]];
  }
  std::int32_t start = 0;
  for (std::int64_t l = 0; l < r.labels; ++l) start += std::exchange(cursors[l], start);
  for (std::int64_t n = 0; n < r.neurons; ++n) {
    const std::int32_t label = r.old_assignments[n];
    if (label < 0) continue;
    r.neurons_by_label.members[cursors[label]] = static_cast<std::int32_t>(n);
    r.member_weights[cursors[label]++] = r.old_proportions[n * r.labels + label];
  }
}

void predict(const Readout& r, std::int64_t sample) {
  const std::int32_t* counts = r.counts + sample * r.neurons;
  BestLabel plain = BestLabel::none();
  BestLabel weighted = BestLabel::none();
  for (std::int64_t label = 0; label < r.labels; ++label) {
    const Range group{r.neurons_by_label.starts[label], r.neurons_by_label.starts[label + 1]};
    std::int64_t total = 0;
    double weighted_total = 0;
    for (std::int64_t i = group.begin; i < group.end; ++i) {
      total += counts[r.neurons_by_label.members[i]];
      weighted_total +=
          counts[r.neurons_by_label.members[i]] * static_cast<double>(r.member_weights[i]);
    }
    plain.offer(label_score(static_cast<double>(total), group.length()), label);
    weighted.offer(label_score(weighted_total, group.length()), label);
  }
  r.all_activity[sample] = plain.label;
  r.proportion_weighting[sample] = weighted.label;
}

void update_neurons(const Readout& r, Range neurons) {
  for (std::int64_t label = 0; label < r.labels; ++label) {
    std::fill_n(r.label_sums + label * r.neurons + neurons.begin, neurons.length(), 0);
  }
  for (std::int64_t sample = 0; sample < r.samples; ++sample) {
    const std::int32_t* counts = r.counts + sample * r.neurons;
    std::int64_t* sums = r.label_sums + r.sample_labels[sample] * r.neurons;
    for (std::int64_t n = neurons.begin; n < neurons.end; ++n) sums[n] += counts[n];
  }
  for (std::int64_t n = neurons.begin; n < neurons.end; ++n) update_neuron(r, n);
}

}  // namespace

void count_spikes_baseline(const SpikeRecord& record, const SpikeSizes& size, std::int32_t* counts,
                           int threads) {
  const EachOnThreads each{threads_for_record(size, threads)};
  std::visit([&](const auto& layout) { count_plainly(layout, size, counts, each); }, record);
}

void spikes_baseline(const SpikeRecord& record, const Readout& readout, int threads) {
  count_spikes_baseline(record, readout, readout.counts, threads);
  read_out_plainly(readout, EachOnThreads{threads_for_record(readout, threads)});
}

void spikes_tuned(const SpikeRecord& record, const Readout& readout, int threads) {
  const Readout& r = readout;
  group_neurons(r);
  std::fill_n(r.label_samples, r.labels, 0);
  for (std::int64_t s = 0; s < r.samples; ++s) ++r.label_samples[r.sample_labels[s]];

  const int counting = threads_for_record(r, threads);
  const std::int64_t tasks = std::min<std::int64_t>(r.samples, 16 * counting);
  share_out(tasks, counting, [&](std::int64_t task) {
    const Range samples = share(r.samples, 1, task, tasks);
    for (std::int64_t sample = samples.begin; sample < samples.end; ++sample) {
      count_sample(record, r, sample, r.counts + sample * r.neurons);
      predict(r, sample);
    }
  });

  // Use either the same number of threads as above or just one, because OpenMP destroys the threads
  // that a smaller team does not use.
  const auto updates = static_cast<double>((r.samples + r.labels) * r.neurons);
  const int updating = threads_for(updates, kLeastCountsPerThread, counting) > 1 ? counting : 1;
  parallel(updating, [&](int part) { update_neurons(r, share(r.neurons, 16, part, updating)); });
}

}  // namespace bench::kernels::cpu
