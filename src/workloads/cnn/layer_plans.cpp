#include "workloads/cnn/layer_plans.hpp"

#include "bench/errors.hpp"
#include "kernels/cnn/cpu.hpp"
#include "kernels/cnn/cuda.hpp"
#include "platform/cuda/cuda.hpp"

namespace bench::workloads::cnn {

LayerLibrary::LayerLibrary(DeviceKind device, void* stream) : stream_(stream) {
  if (device == DeviceKind::cpu) return;
  if constexpr (platform::kHasCudnn) cudnn_ = kernels::cuda::open_cudnn(stream);
  if (cudnn_) return;
  throw UnavailableError(
      "cuDNN is unavailable: this build has none; install it with its headers, and build again");
}

std::vector<kernels::Layout> LayerLibrary::layouts() const {
  using kernels::Layout;
  return {Layout::interleaved, cudnn_ ? Layout::planar : Layout::blocked};
}

kernels::LayerPlans LayerLibrary::plans(const kernels::Layer& layer,
                                        const kernels::LayerSetting& setting,
                                        [[maybe_unused]] kernels::LayerOperands trial) const {
  if constexpr (platform::kHasCudnn) {
    namespace cuda = kernels::cuda;
    if (cudnn_) {
      const bool interleaved = setting.layout == kernels::Layout::interleaved;
      if (interleaved && layer.first) trial.input = setting.staging;
      kernels::LayerPlans all = cuda::cudnn_layer_plans(layer, setting, trial, cudnn_, stream_);
      if (!interleaved) return all;
      for (const auto ours : {cuda::convolution_plans, cuda::pass_plans}) {
        for (kernels::LayerPlan& plan : ours(layer, setting.batch, stream_))
          all.push_back(std::move(plan));
      }
      for (kernels::LayerPlan& plan : all) {
        if (layer.first) plan = cuda::after_staging(plan, layer, setting, stream_);
      }
      return all;
    }
  }
  return kernels::cpu::onednn_layer_plans(layer, setting);
}

}  // namespace bench::workloads::cnn
