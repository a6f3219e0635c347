// Puts a network on the device, and binds the kernels of a case's form to it.
#pragma once

#include "bench/workload.hpp"
#include "workloads/precoding/weights.hpp"

namespace bench::workloads {

/// Enough for the weights in either form.
std::int64_t precoding_weight_bytes(const Shape& widths);

/// What `precoding_plan` will take from the context.
std::int64_t precoding_scratch_bytes(const Case& task, kernels::CellSizes size,
                                     const Shape& widths);

kernels::PrecodingPlan precoding_plan(const Case& task, kernels::CellSizes size,
                                      const PrecodingWeights& weights, Context& context);

}  // namespace bench::workloads
