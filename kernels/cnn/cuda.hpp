#pragma once

#include <memory>

#include "kernels/cnn/cnn.hpp"

namespace bench::kernels::cuda {

// Our own kernels are for the interleaved layout, and the first layer's input must be staged (see
// `after_staging`). There are no plans for channel counts that do not fill 16 bytes.

/// Convolutions and dense layers by float32 FMAs.
LayerPlans convolution_plans(const Layer& layer, const LayerSetting& setting, void* stream);

/// The same on tensor cores, in split arithmetic for float32 values. There are no plans unless the
/// GPU `has_tensor_cores`, and the setting allows that arithmetic.
LayerPlans tensor_plans(const Layer& layer, const LayerSetting& setting, void* stream);

/// Depthwise convolutions, pooling and local response normalisation.
LayerPlans pass_plans(const Layer& layer, const LayerSetting& setting, void* stream);

/// Plans that run `layer` together with the one before it, with which it `can_fuse`.
LayerPlans fused_convolution_plans(const Layer& before, const Layer& layer,
                                   const LayerSetting& setting, void* stream);
LayerPlans fused_tensor_plans(const Layer& before, const Layer& layer, const LayerSetting& setting,
                              void* stream);
LayerPlans fused_pass_plans(const Layer& before, const Layer& layer, const LayerSetting& setting,
                            void* stream);

/// Returns a plan that first copies the images into `setting.staging`, as `staged` describes, and
/// then runs `plan` on that copy.
LayerPlan after_staging(LayerPlan plan, const Layer& layer, const LayerSetting& setting,
                        void* stream);

/// Adds the layer's bias to its output, and applies its activation.
void finish_layer(const Layer& layer, const LayerSetting& setting, const LayerOperands& at,
                  void* stream);

/// Creates a cuDNN handle that queues its work on `stream`. Throws `UnavailableError` if the
/// library is missing.
std::shared_ptr<void> open_cudnn(void* stream);

/// Returns cuDNN's plans for the layer. cuDNN rejects some algorithms only when they run, so each
/// plan is tried once on the operands in `trial`.
LayerPlans cudnn_layer_plans(const Layer& layer, const LayerSetting& setting,
                             const LayerOperands& trial, const std::shared_ptr<void>& handle,
                             void* stream);

}  // namespace bench::kernels::cuda
