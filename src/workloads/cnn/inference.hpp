// From a network and its weights to the code that is timed.
#pragma once

#include "bench/workload.hpp"
#include "workloads/cnn/networks.hpp"

namespace bench::workloads::cnn {

/// What `prepare_inference` asks of its context, at most.
std::int64_t inference_scratch_bytes(const Case& task, const Network& network);

/// A baseline gets the library's usual way for each operation, in the planar layout. A tuned case
/// gets the fastest way for each fused layer, in the layout in which the whole is fastest.
Kernel prepare_inference(const Case& task, const Network& network, const Arrays& state,
                         Context& context);

}  // namespace bench::workloads::cnn
