#pragma once

#include <optional>

#include "bench/problem.hpp"
#include "bench/verifier.hpp"
#include "kernels/gemm/gemm.hpp"

namespace bench::workloads {

/// A matrix with its axes exchanged.
Array transposed(const Array& matrix);

/// Returns a float32 copy of a matrix of a 16-bit type, and nothing for any other.
std::optional<Array> widened(const Array& matrix);

/// c = a * b, summed in float64 or, for float64 operands, with twice that precision.
void multiply_accurately(const Array& a, const Array& b, double* c);

/// Checks every element of c. The reference of a large product on a GPU is computed on that GPU.
void verify_product(DeviceKind device, Verifier& verifier);

/// The memory that `verify_product` needs on a GPU, and at most on the host beside it.
std::int64_t gpu_reference_bytes(DeviceKind device, const kernels::Gemm& shape, DType dtype);

}  // namespace bench::workloads
