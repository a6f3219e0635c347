#pragma once

#include <vector>

#include "bench/verifier.hpp"

namespace bench::workloads {

struct DecayInputs {
  const Array& state;
  const Array& lambda;
  const Array& input;
};

/// Takes every element through every step in float64.
void decay_in_float64(const DecayInputs& inputs, double* state);

/// The first element after each step.
std::vector<double> trace_in_float64(const DecayInputs& inputs);

/// Checks every element of the state.
void verify_decay(Verifier& verifier);

/// States the errors of taking the steps in float32.
void estimate_decay_rounding(RoundingErrors& errors);

}  // namespace bench::workloads
