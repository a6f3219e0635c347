#pragma once

#include "kernels/cnn/cnn.hpp"

namespace bench::kernels::cpu {

/// Returns oneDNN's plans for the layer. There are none where it has only reference code. The
/// values between layers are float32 or, in the interleaved layout on a CPU that `has_bf16`,
/// bfloat16.
LayerPlans onednn_layer_plans(const Layer& layer, const LayerSetting& setting);

// Our own plans are for float32 in the interleaved layout. There are none for a layer that they do
// not suit, or if the workspace is too small.

/// For convolutions and dense layers.
LayerPlans convolution_plans(const Layer& layer, const LayerSetting& setting);

/// For a pointwise convolution together with the depthwise one before it.
LayerPlans fused_convolution_plans(const Layer& before, const Layer& layer,
                                   const LayerSetting& setting);

/// For windows of 3 x 3 and 5 x 5, with a stride of 1.
LayerPlans winograd_plans(const Layer& layer, const LayerSetting& setting);

/// The number of threads that those plans use.
int threads_for_layer(const Layer& layer, const LayerSetting& setting);

/// The widths of panel that they try for a group of this many filters.
std::vector<std::int64_t> panel_widths_for(std::int64_t filters);

/// For activations, additions and local normalisation.
LayerPlans pixel_plans(const Layer& layer, const LayerSetting& setting);

}  // namespace bench::kernels::cpu
