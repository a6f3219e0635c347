// How the workloads that multiply matrices find the best way to.
#pragma once

#include <array>
#include <vector>

#include "bench/workload.hpp"
#include "kernels/gemm/gemm.hpp"
#include "text/names.hpp"

template <>
inline constexpr std::array bench::kNames<bench::kernels::Arithmetic>{"fp64", "fp32", "split",
                                                                      "tf32", "fp16", "bf16"};

namespace bench::workloads {

/// `--precision`, with these choices.
Parameter precision_parameter(const std::vector<kernels::Arithmetic>& offered);
kernels::Arithmetic precision_of(const Params& params);

/// A table of the cases whose metric "arithmetic" is not what they `asked` for, if there are any.
/// Those that asked for fp32 are left out.
std::vector<Summary> other_arithmetic(const std::vector<Finding>& findings,
                                      kernels::Arithmetic (*asked)(const Params&));

/// What `choose_gemms` needs for products of these shapes.
std::int64_t gemm_scratch_bytes(const Case& task, const std::vector<kernels::Gemm>& gemms);

/// A plan for each of products that are run one after another. A tuned case gets the fastest, by
/// measurement, that keeps its precision; more accurate plans compete too. A baseline gets the
/// usual float32 one.
kernels::GemmPlans choose_gemms(const Case& task, const std::vector<kernels::Gemm>& gemms,
                                Context& context);

}  // namespace bench::workloads
