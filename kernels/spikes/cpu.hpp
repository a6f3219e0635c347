#pragma once

#include "kernels/spikes/spikes.hpp"

namespace bench::kernels::cpu {

void spikes_baseline(const SpikeRecord& record, const Readout& readout, int threads);
void spikes_tuned(const SpikeRecord& record, const Readout& readout, int threads);

/// Runs only the baseline's counting step. `counts` is [samples, neurons].
void count_spikes_baseline(const SpikeRecord& record, const SpikeSizes& size, std::int32_t* counts,
                           int threads);

/// Runs the tuned counting step for one sample. `counts` is [neurons].
void count_sample(const SpikeRecord& record, const SpikeSizes& size, std::int64_t sample,
                  std::int32_t* counts);

}  // namespace bench::kernels::cpu
