#pragma once

#include <vector>

#include "model/comparison.hpp"

namespace bench::analysis {

/// Which failures of a case fail the gate.
enum class Failures { new_ones, on_the_new_side, on_either_side };

/// Compares the two sides of an A/B test, which have the same cases in the same order. It adds a
/// warning for whatever kept a case from a verdict, and throws `InputError` if that leaves none.
Comparison compare_pairs(const std::vector<Result>& before, const std::vector<Result>& after,
                         Comparison rules, Failures failures);

}  // namespace bench::analysis
