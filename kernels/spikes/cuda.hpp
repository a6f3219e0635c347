#pragma once

#include "kernels/spikes/spikes.hpp"

namespace bench::kernels::cuda {

void spikes_baseline(const SpikeRecord& record, const Readout& readout, void* stream);

/// The record's arrays must be aligned to 16 bytes, though its rows and samples need not be.
void spikes_tuned(const SpikeRecord& record, const Readout& readout, void* stream);

}  // namespace bench::kernels::cuda
