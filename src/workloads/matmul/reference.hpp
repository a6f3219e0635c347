#pragma once

#include "bench/problem.hpp"
#include "bench/verifier.hpp"
#include "kernels/gemm/gemm.hpp"

namespace bench::workloads {

/// A float32 matrix with its axes exchanged.
Array transposed(const Array& matrix);

/// c = a * b for float32 operands, in float64.
void multiply_in_float64(const Array& a, const Array& b, double* c);

/// Checks every element of c. The reference of a large product on a GPU is computed on that GPU.
void verify_product(DeviceKind device, Verifier& verifier);

/// The memory that `verify_product` needs on a GPU, and at most on the host beside it.
std::int64_t gpu_reference_bytes(DeviceKind device, const kernels::Gemm& shape);

}  // namespace bench::workloads
