#pragma once

#include "kernels/precoding/baseline.hpp"

namespace bench::kernels::cpu {

PrecodingPlan precoding_baseline(const PlainPrecoding& plain, int threads);

/// The memory that `precoding_tuned` needs for up to `threads`. `widest` is a padded width.
std::int64_t precoding_workspace_bytes(CellSizes size, int widest, int threads);

/// `weights` is a copy of `network.values`. `workspace` is aligned to 64 bytes.
PrecodingPlan precoding_tuned(const FoldedNetwork& network, const float* weights, void* workspace,
                              int threads);

/// The network as `infer_channel` takes it, to run the inference stage for one channel.
/// `inference_floats` gives the size of the workspace that this needs.
struct GraphInference {
  const std::vector<FoldedLayer>& layers;
  const float* weights;
  std::int64_t head;
  int widest;
};

std::int64_t inference_floats(CellSizes size, int widest, int threads);
void infer_channel(const GraphInference& network, const Precoding& channel, float* workspace,
                   int threads);

}  // namespace bench::kernels::cpu
