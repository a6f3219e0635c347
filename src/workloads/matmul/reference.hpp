#pragma once

#include "bench/random.hpp"
#include "bench/verifier.hpp"
#include "workloads/common.hpp"

namespace bench::workloads {

/// A float32 matrix with its axes exchanged.
Array transposed(const Array& matrix);

/// c = a * b for float32 operands, in float64.
void multiply_in_float64(const Array& a, const Array& b, double* c);

/// Checks c. A sample of it is whole rows and whole columns, chosen by `random`.
void verify_product(Coverage coverage, const Random& random, Verifier& verifier);

}  // namespace bench::workloads
