#include "workloads/cnn/layer_plans.hpp"

#include "bench/errors.hpp"
#include "kernels/cnn/cpu.hpp"
#include "kernels/cnn/cuda.hpp"
#include "kernels/gemm/cpu.hpp"
#include "kernels/gemm/cuda.hpp"
#include "model/append.hpp"
#include "platform/cuda/cuda.hpp"

namespace bench::workloads::cnn {
namespace {

namespace cuda = kernels::cuda;
using kernels::Arithmetic;
using kernels::Element;
using kernels::Layer;
using kernels::LayerOperands;
using kernels::LayerPlans;
using kernels::LayerSetting;
using kernels::Layout;

// A framework gives a dense layer to cuBLAS, and not to cuDNN as a convolution.
LayerPlans cublas_dense_plans([[maybe_unused]] const Layer& layer,
                              [[maybe_unused]] const LayerSetting& setting,
                              [[maybe_unused]] void* stream) {
  if constexpr (platform::kHasCuda) {
    const kernels::Gemm shape{nullptr,       nullptr, nullptr, setting.batch, layer.out.channels,
                              layer.depth(), false,   true};
    const auto multiply =
        cuda::cublas_gemm_plans(shape, Arithmetic::fp32, setting.workspace, stream).front().run;
    const auto run = [=](const LayerOperands& at) {
      kernels::Gemm gemm = shape;
      gemm.a = static_cast<const float*>(at.input);
      gemm.b = static_cast<const float*>(at.weights);
      gemm.c = static_cast<float*>(at.output);
      multiply(gemm);
      cuda::finish_layer(layer, setting, at, stream);
    };
    return {{"cuBLAS", run, unchanged_weights(layer)}};
  }
  return {};
}

bool suits_our_cpu_plans(const LayerSetting& setting) {
  return setting.layout == Layout::interleaved && setting.element == Element::float32;
}

}  // namespace

LayerLibrary::LayerLibrary(DeviceKind device, void* stream) : stream_(stream) {
  if (device == DeviceKind::cpu) return;
  if constexpr (platform::kHasCudnn) cudnn_ = cuda::open_cudnn(stream);
  if (cudnn_) return;
  throw UnavailableError(
      "cuDNN is unavailable: this build has none; install it with its headers, and build again");
}

std::vector<Storage> LayerLibrary::storages(Arithmetic allowed) const {
  if constexpr (platform::kHasCudnn) {
    // Tensor cores need the interleaved layout, and with them no other comes close.
    if (cudnn_ && allowed > Arithmetic::fp32 && cuda::has_tensor_cores()) {
      const Element element = allowed == Arithmetic::bf16   ? Element::bfloat16
                              : allowed == Arithmetic::fp16 ? Element::float16
                                                            : Element::float32;
      return {{Layout::interleaved, element}};
    }
  }
  if (cudnn_) return {{Layout::interleaved}, {Layout::planar}};
  std::vector<Storage> found{{Layout::blocked}, {Layout::interleaved}};
  if (allowed == Arithmetic::bf16 && kernels::cpu::has_bf16())
    found.push_back({Layout::interleaved, Element::bfloat16});
  return found;
}

std::vector<Storage> LayerLibrary::baseline_storages() const {
  if (cudnn_) return {{Layout::planar}};
  // Where oneDNN has only reference code our plans stand in, and they need the interleaved layout.
  return {{Layout::planar}, {Layout::interleaved}};
}

LayerPlans LayerLibrary::plans(const Layer& layer, const LayerSetting& setting,
                               [[maybe_unused]] const LayerOperands& trial) const {
  if (cudnn_ && !setting.tuned && layer.kind == Layer::Kind::dense)
    return cublas_dense_plans(layer, setting, stream_);
  if constexpr (platform::kHasCudnn) {
    if (cudnn_) {
      const bool interleaved = setting.layout == Layout::interleaved;
      LayerOperands seen = trial;
      if (interleaved && layer.first) seen.input = setting.staging;
      LayerPlans all = cuda::cudnn_layer_plans(layer, setting, seen, cudnn_, stream_);
      if (!interleaved) return all;
      for (const auto ours : {cuda::convolution_plans, cuda::tensor_plans, cuda::pass_plans})
        append(ours(layer, setting, stream_), all);
      for (kernels::LayerPlan& plan : all) {
        if (layer.first) plan = cuda::after_staging(plan, layer, setting, stream_);
      }
      return all;
    }
  }
  LayerPlans all = kernels::cpu::onednn_layer_plans(layer, setting);
  if (suits_our_cpu_plans(setting)) {
    append(kernels::cpu::convolution_plans(layer, setting), all);
    append(kernels::cpu::winograd_plans(layer, setting), all);
    if (all.empty()) all = kernels::cpu::pixel_plans(layer, setting);
  }
  if (!setting.tuned && !all.empty()) all.resize(1);
  return all;
}

LayerPlans LayerLibrary::fused_plans(const Layer& before, const Layer& layer,
                                     const LayerSetting& setting) const {
  if constexpr (platform::kHasCudnn) {
    if (cudnn_ && setting.layout == Layout::interleaved) {
      LayerPlans all;
      for (const auto ours :
           {cuda::fused_convolution_plans, cuda::fused_tensor_plans, cuda::fused_pass_plans})
        append(ours(before, layer, setting, stream_), all);
      return all;
    }
  }
  if (cudnn_ || !suits_our_cpu_plans(setting)) return {};
  return kernels::cpu::fused_convolution_plans(before, layer, setting);
}

}  // namespace bench::workloads::cnn
