#pragma once

#include "bench/workload.hpp"
#include "harness/check/checker.hpp"

namespace bench::harness {

/// Compares a run's outputs with the workload's reference. If they are too far from it, this works
/// out how much of that rounding explains, and judges them again with that allowance. `inputs` are
/// changed meanwhile, and restored.
Verdict judge_answer(const Workload& workload, const Case& task, Arrays& inputs,
                     const Outputs& outputs, const Standard& standard);

}  // namespace bench::harness
