// Finds the fastest way through a schedule for a case, and binds its device's kernels to it.
#pragma once

#include "bench/workload.hpp"
#include "kernels/curvature/passes.hpp"

namespace bench::workloads {

/// What `curvature_kernel` will take from the context.
std::int64_t curvature_scratch_bytes(const Case& task, const kernels::Schedule& schedule);

/// Run `i` of the cycle computes the `i`th of the `products`. This also sets the metrics.
Kernel curvature_kernel(const Case& task, const kernels::Schedule& schedule,
                        const std::vector<kernels::Curvature>& products, Context& context);

}  // namespace bench::workloads
