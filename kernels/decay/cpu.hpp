#pragma once

#include "kernels/decay/decay.hpp"

namespace bench::kernels::cpu {

// Both flush subnormals to zero.

/// A multiply pass and an add pass over the whole state for each step.
void decay_baseline(const Decay& decay, int threads);

void decay_tuned(const Decay& decay, int threads);

}  // namespace bench::kernels::cpu
