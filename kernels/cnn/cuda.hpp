#pragma once

#include <memory>

#include "kernels/cnn/cnn.hpp"

namespace bench::kernels::cuda {

/// Our own float32 kernels, in the interleaved layout. They take a first layer's input staged, and
/// there are none for channel counts that are not multiples of 4.
LayerPlans convolution_plans(const Layer& layer, int batch, void* stream);
LayerPlans pass_plans(const Layer& layer, int batch, void* stream);

/// `plan`, after a pass that interleaves the images in the setting's staging area.
LayerPlan after_staging(LayerPlan plan, const Layer& layer, const LayerSetting& setting,
                        void* stream);

/// Adds the layer's bias to its output, and applies its activation.
void finish_layer(const Layer& layer, const LayerSetting& setting, const LayerOperands& at,
                  void* stream);

/// A cuDNN handle that queues on `stream`. Throws `UnavailableError` without the library.
std::shared_ptr<void> open_cudnn(void* stream);

/// cuDNN's ways to run the layer. It refuses some only when they run, so each is run on `trial`.
LayerPlans cudnn_layer_plans(const Layer& layer, const LayerSetting& setting,
                             const LayerOperands& trial, const std::shared_ptr<void>& handle,
                             void* stream);

}  // namespace bench::kernels::cuda
