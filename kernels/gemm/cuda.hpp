#pragma once

#include <cstdint>

#include "kernels/gemm/gemm.hpp"

namespace bench::kernels::cuda {

/// A plain kernel that multiplies tiles in shared memory.
void gemm_baseline(const Gemm& gemm, void* stream);

/// Our own float32 kernel, if the product is aligned and in whole tiles of 128 x 64 x 16.
GemmPlans blocked_gemm_plans(const Gemm& gemm, void* stream);

/// Our own plans in split arithmetic, if the GPU has the tensor cores for them. Constant operands
/// are split at once.
GemmMemory split_memory(const Gemm& gemm);
GemmPlans split_gemm_plans(const Gemm& gemm, GemmWorkspace workspace, void* stream);

/// The device memory that `cublas_gemm_plans` needs for a product of this shape.
std::int64_t cublas_workspace_bytes(const Gemm& gemm, Arithmetic allowed);

/// When operands are rounded to bf16. `once` leaves only the multiplication in a run, for plans
/// that have their operands and their workspace to themselves.
enum class Rounding { each_run, once };

/// The algorithms that cuBLASLt proposes, in the `allowed` arithmetic if it and the GPU have
/// that, and otherwise float32. Throws `UnavailableError` if the library cannot be loaded.
GemmPlans cublas_gemm_plans(const Gemm& gemm, Arithmetic allowed, void* workspace, void* stream,
                            Rounding rounding = Rounding::each_run);

}  // namespace bench::kernels::cuda
