#pragma once

#include "bench/random.hpp"
#include "bench/verifier.hpp"

namespace bench::workloads {

/// A float32 matrix with its axes exchanged.
Array transposed(const Array& matrix);

/// c = a * b for float32 operands, in float64.
void multiply_in_float64(const Array& a, const Array& b, double* c);

/// Checks all of c or, if that would be slow, whole rows and whole columns chosen by `random`.
void verify_product(const Random& random, Verifier& verifier);

}  // namespace bench::workloads
