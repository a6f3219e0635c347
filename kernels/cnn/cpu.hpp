#pragma once

#include "kernels/cnn/cnn.hpp"

namespace bench::kernels::cpu {

/// Returns oneDNN's plans for the layer. There may be none in the blocked layout. The values
/// between layers are float32 or, in the interleaved layout on a CPU that `has_bf16`, bfloat16.
LayerPlans onednn_layer_plans(const Layer& layer, const LayerSetting& setting);

}  // namespace bench::kernels::cpu
