#pragma once

#include "bench/verifier.hpp"
#include "kernels/gemm/gemm.hpp"

namespace bench::workloads {

/// States the errors of c = a * b when the operands are rounded for `arithmetic` and each sum is
/// added up in order in float32, or in float64 for such operands, and then stored in their type.
void estimate_product_rounding(kernels::Arithmetic arithmetic, RoundingErrors& errors);

}  // namespace bench::workloads
