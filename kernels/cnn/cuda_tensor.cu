// Makes the plans that run a layer, or a pair of layers, as one of the jobs in
// cuda_tensor_jobs.cuh.
#include "kernels/cnn/cuda.hpp"
#include "kernels/cnn/cuda_tensor_jobs.cuh"
#include "kernels/gemm/cuda.hpp"
#include "kernels/gemm/cuda_mma.cuh"

namespace bench::kernels::cuda {
namespace {

using namespace streamed;

template <class Value>
Variants<ConvolutionJob<Value>> portable_variants(const ConvolutionJob<Value>& job, void* stream) {
  return variants_of<ConvolutionJob<Value>, Mma, Tiling<128, 64, 3, 2>, Tiling<64, 32, 4, 4>>(
      job.extent, stream);
}

// For the jobs that run two layers.
template <class Job>
Variants<Job> portable_variants(const Job& job, void* stream) {
  return variants_of<Job, Mma, Tiling<64, 64, 3, 3>>(job.extent, stream);
}

bool suits_tensor_cores(const Layer& layer, const LayerSetting& setting) {
  const Layer seen = staged(layer, setting.element);
  const int chunk_values = kChunkBytes / bytes_of(setting.element);
  const int channels = seen.in.channels / layer.groups;
  return layer.has_filter() && layer.biased && setting.allowed >= Arithmetic::split &&
         has_tensor_cores() && channels % chunk_values == 0 &&
         layer.out.channels / layer.groups % chunk_values == 0 &&
         seen.window <= Corner::kWidestWindow && seen.depth() < 1 << 29;
}

int depth_tiles_of(const Layer& seen, const LayerSetting& setting) {
  return static_cast<int>(ceil_div(seen.depth() * bytes_of(setting.element), kLineBytes));
}

// `gathered` is the layer whose input the job reads.
template <class Job>
Job job_for(const Layer& layer, const Layer& gathered, const LayerSetting& setting) {
  Job job{};
  job.window = Window::of(staged(gathered, setting.element), setting.batch);
  job.extent = {job.window.pixels, layer.out.channels / layer.groups,
                depth_tiles_of(staged(layer, setting.element), setting), layer.groups};
  job.residual = layer.residual;
  job.has_float32_output = layer.last;
  job.lowest = lowest_of(layer.activation);
  job.highest = highest_of(layer.activation);
  return job;
}

// `bind` gives a job the addresses of the operands, apart from the layer's own.
template <class Job, class Bind>
LayerPlans plans_of(const Job& job, const Layer& layer, const LayerSetting& setting, void* stream,
                    const Bind& bind, const std::optional<Arrangement>& absorbed = {}) {
  const Variants<Job> variants = with_hopper_variants(portable_variants(job, stream), job, stream);
  LayerPlans plans;
  for (const Variant<Job>& variant : variants) {
    const auto run = [=](const LayerOperands& at) {
      Job bound = job;
      bound.input = static_cast<const typename Job::Value*>(at.input);
      bound.weights = static_cast<const char*>(at.weights);
      bound.bias = at.bias;
      bound.output = at.output;
      bound.backwards = at.backwards;
      bind(bound, at);
      variant.run(bound);
    };
    const bool is_split = setting.element == Element::float32;
    plans.push_back({"ours", run, packed_weights(layer, setting.element),
                     is_split ? Arithmetic::split : arithmetic_of(setting.element), absorbed,
                     variant.name});
  }
  return plans;
}

template <class Value>
LayerPlans merged_plans(const Layer& shortcut, const Layer& layer, const LayerSetting& setting,
                        void* stream) {
  auto job = job_for<MergedJob<Value>>(layer, layer, setting);
  job.own_tiles = job.extent.depth_tiles;
  job.own_lines = packed_weights(layer, setting.element).bytes / kLineBytes;
  job.shortcut_window = Window::of(shortcut, setting.batch);
  job.extent.depth_tiles += depth_tiles_of(shortcut, setting);
  const auto bind = [](MergedJob<Value>& bound, const LayerOperands& at) {
    bound.shortcut_input = static_cast<const Value*>(at.before->input);
    bound.shortcut_weights = static_cast<const char*>(at.before->weights);
    bound.shortcut_bias = at.before->bias;
  };
  return plans_of(job, layer, setting, stream, bind, packed_weights(shortcut, setting.element));
}

template <class Value>
LayerPlans separable_plans(const Layer& depthwise, const Layer& layer, const LayerSetting& setting,
                           void* stream) {
  auto job = job_for<SeparableJob<Value>>(layer, depthwise, setting);
  job.inner_lowest = lowest_of(depthwise.activation);
  job.inner_highest = highest_of(depthwise.activation);
  const auto bind = [](SeparableJob<Value>& bound, const LayerOperands& at) {
    bound.input = static_cast<const Value*>(at.before->input);
    bound.depthwise_weights = static_cast<const float*>(at.before->weights);
    bound.depthwise_bias = at.before->bias;
  };
  return plans_of(job, layer, setting, stream, bind, weights_by_tap(depthwise));
}

}  // namespace

LayerPlans tensor_plans(const Layer& layer, const LayerSetting& setting, void* stream) {
  if (!suits_tensor_cores(layer, setting)) return {};
  return visit_element(setting.element, [&](auto value) {
    using Job = ConvolutionJob<decltype(value)>;
    return plans_of(job_for<Job>(layer, layer, setting), layer, setting, stream,
                    [](Job&, const LayerOperands&) {});
  });
}

LayerPlans fused_tensor_plans(const Layer& before, const Layer& layer, const LayerSetting& setting,
                              void* stream) {
  if (!suits_tensor_cores(layer, setting) || !before.biased) return {};
  if (layer.residual && !suits_tensor_cores(before, setting)) return {};
  return visit_element(setting.element, [&](auto value) {
    return layer.residual ? merged_plans<decltype(value)>(before, layer, setting, stream)
                          : separable_plans<decltype(value)>(before, layer, setting, stream);
  });
}

}  // namespace bench::kernels::cuda
