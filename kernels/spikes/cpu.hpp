#pragma once

#include "kernels/spikes/spikes.hpp"

namespace bench::kernels::cpu {

void spikes_baseline(const SpikeRecord& record, const Readout& readout, int threads);
void spikes_tuned(const SpikeRecord& record, const Readout& readout, int threads);

/// The baseline's first step alone: counts [samples, neurons].
void count_spikes_baseline(const SpikeRecord& record, const SpikeSizes& size, std::int32_t* counts,
                           int threads);

/// The tuned first step, for one sample: counts [neurons].
void count_sample(const SpikeRecord& record, const SpikeSizes& size, std::int64_t sample,
                  std::int32_t* counts);

}  // namespace bench::kernels::cpu
