#pragma once

#include <vector>

#include "bench/random.hpp"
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

/// Checks every batch row of every cell or, if that would be slow, of cells chosen by `random`.
void verify_decay(const Random& random, Verifier& verifier);

}  // namespace bench::workloads
