// The tuned form of a product whose matrices are not float32.
#pragma once

#include "bench/workload.hpp"
#include "kernels/gemm/gemm.hpp"

namespace bench::workloads {

/// What `choose_typed_gemm` needs.
std::int64_t typed_gemm_scratch_bytes(const Case& task, const kernels::TypedGemm& product);

/// The fastest plan, by measurement.
kernels::TypedPlan choose_typed_gemm(const Case& task, const kernels::TypedGemm& product,
                                     Context& context);

}  // namespace bench::workloads
