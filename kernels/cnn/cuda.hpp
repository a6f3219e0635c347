#pragma once

#include <memory>

#include "kernels/cnn/cnn.hpp"

namespace bench::kernels::cuda {

/// Our own float32 kernels, for the interleaved layout. The first layer's input must be staged (see
/// `after_staging`). There are no plans for channel counts that are not multiples of 4.
LayerPlans convolution_plans(const Layer& layer, int batch, void* stream);
LayerPlans pass_plans(const Layer& layer, int batch, void* stream);

/// Returns a plan that first copies the images into `setting.staging` in the interleaved layout,
/// and then runs `plan` on that copy.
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
