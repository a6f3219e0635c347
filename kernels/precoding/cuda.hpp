#pragma once

#include "kernels/precoding/baseline.hpp"

namespace bench::kernels::cuda {

/// The tuned kernels keep a node's vectors in registers, which bounds a layer's width.
inline constexpr int kWidestGraphLayer = 64;

PrecodingPlan precoding_baseline(const PlainPrecoding& plain, void* stream);

/// The device memory that `precoding_tuned` needs. `widest` is a padded width.
std::int64_t precoding_workspace_bytes(CellSizes size, int widest);

/// `weights` is the device's copy of `network.values`.
PrecodingPlan precoding_tuned(CellSizes size, const FoldedNetwork& network, const float* weights,
                              void* workspace, void* stream);

/// Returns the versions of the inference stage, which share out the nodes in different ways.
/// Those that need more shared memory than the GPU has are left out.
std::vector<PrecodingStage> graph_inferences(CellSizes size, const FoldedNetwork& network,
                                             const float* weights, float* workspace, void* stream);

/// The last stage. It also applies the network's last linear layer, which saves a launch.
PrecodingStage head_and_postprocessing(const FoldedNetwork& network, const float* weights,
                                       float* workspace, void* stream);

}  // namespace bench::kernels::cuda
