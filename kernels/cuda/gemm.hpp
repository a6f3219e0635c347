#pragma once

#include <cstdint>

#include "kernels/gemm.hpp"

namespace bench::kernels::cuda {

/// A plain kernel that multiplies tiles in shared memory.
void gemm_baseline(const Gemm& gemm, void* stream);

/// Our own float32 kernel, if the shape is a whole number of its 128 x 64 x 16 tiles; else nothing.
GemmPlans blocked_gemm_plans(const Gemm& gemm, void* stream);

/// The device memory that `cublas_gemm_plans` needs for a product of this shape.
std::int64_t cublas_workspace_bytes(const Gemm& gemm, Arithmetic allowed);

/// The algorithms that cuBLASLt proposes, in the `allowed` arithmetic if the GPU has it and
/// otherwise float32. Throws `UnavailableError` if the library cannot be loaded.
GemmPlans cublas_gemm_plans(const Gemm& gemm, Arithmetic allowed, void* workspace, void* stream);

}  // namespace bench::kernels::cuda
