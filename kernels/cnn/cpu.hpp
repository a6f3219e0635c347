#pragma once

#include "kernels/cnn/cnn.hpp"

namespace bench::kernels::cpu {

/// oneDNN's ways to run the layer, in float32. There may be none in the blocked layout.
LayerPlans onednn_layer_plans(const Layer& layer, const LayerSetting& setting);

}  // namespace bench::kernels::cpu
