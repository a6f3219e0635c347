#pragma once

#include <cstdint>

#include "kernels/gemm/gemm.hpp"

namespace bench::kernels::cuda {

/// c[m,n] = a[m,k] * b[k,n] in host memory, where b is some of the columns of a wider matrix.
struct HostProduct {
  const float* a;
  const float* b;
  std::int64_t b_stride;
  double* c;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
};

/// Computes a reference on the GPU, and waits for it. It allocates room there for c, and for
/// `depth_at_once` columns of a and rows of b.
void multiply_in_float64(const HostProduct& product, std::int64_t depth_at_once);

/// A plain kernel that multiplies tiles in shared memory.
void gemm_baseline(const Gemm& gemm, void* stream);

/// Plans that use our own float32 kernel. There are none unless the matrices are aligned and the
/// shape is a whole number of 128 x 64 x 16 tiles.
GemmPlans blocked_gemm_plans(const Gemm& gemm, void* stream);

/// Our own plans in split arithmetic, and the memory that they need. There are no plans unless the
/// GPU has suitable tensor cores. Constant operands are split when the plans are made.
GemmMemory split_memory(const Gemm& gemm);
GemmPlans split_gemm_plans(const Gemm& gemm, GemmWorkspace workspace, void* stream);

/// The device memory that `cublas_gemm_plans` needs for a product of this shape.
std::int64_t cublas_workspace_bytes(const Gemm& gemm, Arithmetic allowed);

/// When the operands are rounded to bf16. With `once` they are rounded when the plans are made, and
/// a run only multiplies. Nothing else may then write to the operands or the workspace.
enum class Rounding { each_run, once };

/// Returns a plan for each algorithm that cuBLASLt proposes. They use the `allowed` arithmetic if
/// both cuBLASLt and the GPU support it, and otherwise float32. Throws `UnavailableError` if the
/// library cannot be loaded.
GemmPlans cublas_gemm_plans(const Gemm& gemm, Arithmetic allowed, void* workspace, void* stream,
                            Rounding rounding = Rounding::each_run);

}  // namespace bench::kernels::cuda
