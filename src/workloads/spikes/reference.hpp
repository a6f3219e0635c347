#pragma once

#include <cstdint>

#include "bench/verifier.hpp"

namespace bench::workloads {

/// The read-out's inputs besides the record, in host memory.
struct SpikeState {
  const Array& labels;
  const Array& assignments;
  const Array& proportions;
  const Array& rates;
  double alpha;
};

struct SpikeAnswers {
  std::int32_t* all_activity;
  std::int32_t* proportion_weighting;
  std::int32_t* assignments;
  double* proportions;
  double* rates;
};

/// Everything that follows `counts` [samples, neurons], in float64.
void read_out_in_float64(const SpikeState& state, const std::int32_t* counts,
                         const SpikeAnswers& answers);

/// Checks every output in full, from the dense record. Any label that scores within 1e-5 of the
/// best is right.
void verify_spikes(double alpha, Verifier& verifier);

}  // namespace bench::workloads
