#pragma once

#include "kernels/gemm/cpu_amx.hpp"
#include "kernels/gemm/gemm.hpp"

namespace bench::kernels::cpu {

/// Plain loops over tiles, with threads.
void gemm_baseline(const TypedGemm& product, int threads);

/// c += a * b on one thread, for row-major matrices: a is [m, k] and b is [k, n].
void add_product_in_float64(const double* a, const double* b, double* c, std::int64_t m,
                            std::int64_t n, std::int64_t k);

/// The same with about twice the precision. Each element of c is the sum of its `high` and its
/// `low` part, of which the first is that sum rounded.
void add_product_compensated(const double* a, const double* b, double* high, double* low,
                             std::int64_t m, std::int64_t n, std::int64_t k);

/// The memory that `packed_gemm_plans` needs for a product of this shape: 18 MB at most.
std::int64_t packed_workspace_bytes(const Gemm& gemm);

/// Float32 plans that use our own packed kernel. `workspace` is aligned to 64 bytes.
GemmPlans packed_gemm_plans(const Gemm& gemm, void* workspace, int threads);

/// The memory that each of the next two functions needs: 1.3 MB for each thread.
std::int64_t block_workspace_bytes(int threads);

/// Float32 plans in which each thread packs for itself.
GemmPlans block_gemm_plans(const Gemm& gemm, void* workspace, int threads);

/// Plans that split the operands into bfloat16 parts, and multiply those on `unit`.
GemmPlans split_gemm_plans(const Gemm& gemm, const TileUnit& unit, void* workspace, int threads);

/// Our own plans for float64 matrices, and the memory that they need.
std::int64_t float64_workspace_bytes(int threads);
TypedPlans float64_gemm_plans(const TypedGemm& product, void* workspace, int threads);

/// These convert `count` values from and to `element`, which is one of the 16-bit types.
void widen(Element element, const void* from, float* to, std::int64_t count, int threads);
void narrow(Element element, const float* from, void* to, std::int64_t count, int threads);

/// Plans that use oneDNN with OpenMP's default thread count. They multiply in bf16 if `allowed` is
/// bf16 and the CPU has instructions for it, and then own a bf16 copy of each operand. Otherwise
/// they use float32. There are none where oneDNN has only reference code.
GemmPlans onednn_gemm_plans(const Gemm& gemm, Arithmetic allowed);

/// The same for bfloat16 matrices. There are none for other types, or without those instructions.
TypedPlans onednn_gemm_plans(const TypedGemm& product);

/// Whether this CPU has instructions that multiply in bf16.
bool has_bf16();

}  // namespace bench::kernels::cpu
