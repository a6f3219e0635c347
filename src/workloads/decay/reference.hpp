#pragma once

#include <vector>

#include "bench/random.hpp"
#include "bench/verifier.hpp"
#include "workloads/common.hpp"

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

/// Checks the state. A sample of it is every batch row of cells chosen by `random`.
void verify_decay(Coverage coverage, const Random& random, Verifier& verifier);

/// States the errors of taking the steps in float32.
void estimate_decay_rounding(RoundingErrors& errors);

}  // namespace bench::workloads
