// The pipeline in float64, as it is defined, and what is worked out from its outputs.
#pragma once

#include "bench/workload.hpp"
#include "workloads/precoding/weights.hpp"

namespace bench::workloads {

/// The three stages over `batch` channels a run, into the case's float64 outputs.
Kernel reference_precoding(PrecodingWeights weights, std::int64_t batch, Context& context);

/// Fills `precoder` and `sinr_db`. With `trained` weights, the metrics say how good they are.
void derive_precoders(const kernels::Normalisation& normalisation, bool trained, Derivation& run);

/// Checks the first `distinct` channels, and their repeats.
void verify_precoding(const PrecodingWeights& weights, std::int64_t distinct, Verifier& verifier);

}  // namespace bench::workloads
