#pragma once

#include <cstdint>

#include "kernels/gemm/gemm.hpp"

namespace bench::kernels::cuda {

/// c[m,n] = a[m,k] * b[k,n] in host memory, where b is some of the columns of a wider matrix.
template <class Value>
struct HostProduct {
  const Value* a;
  const Value* b;
  std::int64_t b_stride;
  double* c;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
};

/// Computes a reference on the GPU, and waits for it. `Value` is float or double, and the sums have
/// twice its precision. It allocates room there for c, twice over for double, and for
/// `depth_at_once` columns of a and rows of b.
template <class Value>
void multiply_for_reference(const HostProduct<Value>& product, std::int64_t depth_at_once);

/// A plain kernel that multiplies tiles in shared memory.
void gemm_baseline(const TypedGemm& product, void* stream);

/// Plans that use our own float32 kernel. There are none unless the matrices are aligned and the
/// shape is a whole number of 128 x 64 x 16 tiles.
GemmPlans blocked_gemm_plans(const Gemm& gemm, void* stream);

/// Whether the GPU in use has the tensor cores of Ampere or later, and this build can use them.
bool has_tensor_cores();

/// Our own plans in split arithmetic, and the memory that they need. There are no plans unless the
/// GPU `has_tensor_cores`. Constant operands are split when the plans are made.
GemmMemory split_memory(const Gemm& gemm);
GemmPlans split_gemm_plans(const Gemm& gemm, GemmWorkspace workspace, void* stream);

/// The same for a product in which one operand is far smaller than the other. There are no plans
/// for other shapes, nor unless the rows of the large operand are aligned to 16 bytes.
std::int64_t thin_workspace_bytes(const Gemm& gemm);
GemmPlans thin_gemm_plans(const Gemm& gemm, void* workspace, void* stream);

/// The device memory that `cublas_gemm_plans` needs for a product of this shape. For a `TypedGemm`
/// it needs as much as for fp32.
std::int64_t cublas_workspace_bytes(const Gemm& gemm, Arithmetic allowed);

/// When the operands are rounded to bf16. With `once` they are rounded when the plans are made, and
/// a run only multiplies. Nothing else may then write to the operands or the workspace.
enum class Rounding { each_run, once };

/// Returns a plan for each algorithm that cuBLASLt proposes. They use the `allowed` arithmetic if
/// both cuBLASLt and the GPU support it, and otherwise float32. Throws `UnavailableError` if the
/// library cannot be loaded.
GemmPlans cublas_gemm_plans(const Gemm& gemm, Arithmetic allowed, void* workspace, void* stream,
                            Rounding rounding = Rounding::each_run);

/// The same in the arithmetic of the matrices' own type. There are none if the GPU lacks that.
TypedPlans cublas_gemm_plans(const TypedGemm& product, void* workspace, void* stream);

}  // namespace bench::kernels::cuda
