#pragma once

#include "kernels/cnn/cnn.hpp"

namespace bench::kernels::cpu {

/// Returns oneDNN's float32 plans for the layer. There may be none in the blocked layout.
LayerPlans onednn_layer_plans(const Layer& layer, const LayerSetting& setting);

}  // namespace bench::kernels::cpu
