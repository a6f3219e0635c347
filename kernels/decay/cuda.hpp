#pragma once

#include "kernels/decay/decay.hpp"

namespace bench::kernels::cuda {

/// A multiply kernel and an add kernel for each step.
void decay_baseline(const Decay& decay, void* stream);

/// Launches one kernel for the whole pass.
void decay_tuned(const Decay& decay, void* stream);

}  // namespace bench::kernels::cuda
