// How the workloads that multiply matrices find the best way to.
#pragma once

#include <array>
#include <vector>

#include "bench/workload.hpp"
#include "kernels/gemm/gemm.hpp"
#include "text/names.hpp"

template <>
inline constexpr std::array bench::kNames<bench::kernels::Arithmetic>{"fp32", "split", "tf32",
                                                                      "bf16"};

namespace bench::workloads {

/// `--precision`, with the choices down to `least`.
Parameter precision_parameter(kernels::Arithmetic least);
kernels::Arithmetic precision_of(const Params& params);

/// What `choose_gemms` needs for products of these shapes.
std::int64_t gemm_scratch_bytes(const Case& task, const std::vector<kernels::Gemm>& gemms);

/// A plan for each of products that are run one after another. A tuned case gets the fastest, by
/// measurement, that keeps its precision. A baseline gets the usual float32 one.
kernels::GemmPlans choose_gemms(const Case& task, const std::vector<kernels::Gemm>& gemms,
                                Context& context);

}  // namespace bench::workloads
