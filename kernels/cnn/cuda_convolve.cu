// Makes the plans that run a layer, or a pair of layers, with the kernel of cuda_convolve.cuh.
#include "kernels/cnn/cuda.hpp"
#include "kernels/cnn/cuda_convolve.cuh"

namespace bench::kernels::cuda {
namespace {

using namespace tiled;

bool suits_fmas(const Layer& layer, const LayerSetting& setting) {
  const Layer seen = staged(layer);
  return layer.has_filter() && setting.element == Element::float32 &&
         seen.in.channels / layer.groups % 4 == 0 && layer.out.channels / layer.groups % 4 == 0 &&
         (seen.depth() + 256) * layer.out.channels <= INT32_MAX;
}

Convolution job_for(const Layer& layer, int batch) {
  const Layer seen = staged(layer);
  const int channels = seen.in.channels / layer.groups;
  return {seen.in,
          layer.out,
          layer.window_width(),
          layer.stride,
          layer.padding,
          layer.groups,
          channels,
          static_cast<int>(batch * layer.out.pixels()),
          layer.out.channels / layer.groups,
          static_cast<int>(seen.depth()),
          Divisor(channels),
          Divisor(layer.window_width()),
          layer.residual,
          lowest_of(layer.activation),
          highest_of(layer.activation)};
}

Operands typed(const LayerOperands& at) {
  return {static_cast<const float*>(at.input), static_cast<const float*>(at.weights), at.bias};
}

template <class T, Fusion kFusion>
void add_plans(LayerPlans& plans, const Layer& before, const Layer& layer, int batch,
               void* stream) {
  constexpr std::size_t kBytes = T::kSharedFloats * sizeof(float);
  if (kBytes > most_shared_bytes()) return;
  const Convolution job = job_for(layer, batch);
  const Convolution earlier = job_for(before, batch);
  const std::int64_t tiles =
      ceil_div(job.rows, T::kRows) * ceil_div(job.columns, T::kColumns) * job.groups;
  const auto add = [&](auto kernel, int parts) {
    const Launch how{"convolve_tiles", tiles * parts, T::kThreads, stream,
                     kBytes,           Start::early,  parts};
    const auto run = [=](const LayerOperands& at) {
      launch(how, kernel, job, typed(at), earlier, typed(kFusion == Fusion::none ? at : *at.before),
             static_cast<float*>(at.output), static_cast<unsigned>(parts));
    };
    plans.push_back({"ours", run, weights_by_tap(layer)});
    if (kFusion != Fusion::none) plans.back().absorbed = weights_by_tap(before);
    plans.back().variant = tiling_name("fma", T::kRows, T::kColumns, parts);
  };
  // Working out a block's part takes time, which a plain layer in one part is spared.
  add(convolve_tiles<T, kFusion, kFusion != Fusion::none>, 1);
  if constexpr (T::kSlices > 1 && T::kRows >= 16) {
    const std::int64_t depth = job.depth + (kFusion == Fusion::shortcut ? earlier.depth : 0);
    for (const int parts : parts_to_try(tiles, ceil_div(depth, T::kDepth), T::kBlocksAtOnce)) {
      if (parts > 1) add(convolve_tiles<T, kFusion, true>, parts);
    }
  }
}

template <Fusion kFusion, class... Tilings>
LayerPlans plans_with(const Layer& before, const Layer& layer, int batch, void* stream) {
  LayerPlans plans;
  (add_plans<Tilings, kFusion>(plans, before, layer, batch, stream), ...);
  return plans;
}

}  // namespace

LayerPlans convolution_plans(const Layer& layer, const LayerSetting& setting, void* stream) {
  if (!suits_fmas(layer, setting)) return {};
  // The tilings are ordered from the most rows to the fewest. Wider tiles, and more accumulators
  // per thread, were no faster on an H100.
  return plans_with<Fusion::none,                        //
                    Tiling<128, 64, 16, 8, 8, 1, 3, 3>,  //
                    Tiling<64, 64, 32, 8, 8, 2, 3, 3>,   //
                    Tiling<32, 64, 64, 8, 8, 4, 3, 2>,   //
                    Tiling<32, 32, 64, 4, 4, 4, 3, 2>,   //
                    Tiling<16, 64, 64, 4, 4, 4, 4, 2>,   //
                    Tiling<16, 32, 64, 4, 4, 8, 4, 2>,   //
                    Tiling<8, 32, 128, 4, 4, 16, 4, 2>>(layer, layer, setting.batch, stream);
}

LayerPlans fused_convolution_plans(const Layer& before, const Layer& layer,
                                   const LayerSetting& setting, void* stream) {
  if (!suits_fmas(layer, setting)) return {};
  if (!layer.residual) {
    return plans_with<Fusion::depthwise, Tiling<64, 64, 32, 8, 4, 2, 3, 2>,
                      Tiling<32, 64, 32, 4, 4, 2, 3, 2>, Tiling<16, 64, 64, 4, 4, 4, 3, 2>>(
        before, layer, setting.batch, stream);
  }
  if (!suits_fmas(before, setting)) return {};
  return plans_with<Fusion::shortcut, Tiling<64, 64, 32, 8, 8, 2, 3, 3>,
                    Tiling<32, 64, 64, 8, 8, 4, 3, 2>, Tiling<32, 32, 64, 4, 4, 4, 3, 2>>(
      before, layer, setting.batch, stream);
}

}  // namespace bench::kernels::cuda
