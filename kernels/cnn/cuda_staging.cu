// The passes around a convolution: staging the images for the first one (see `staged` in cnn.hpp),
// and adding the bias after one of cuDNN's. Memory bandwidth bounds the speed.
#include "kernels/cnn/cuda.hpp"
#include "kernels/common/cuda_floats.cuh"
#include "kernels/common/cuda_launch.cuh"

namespace bench::kernels::cuda {
namespace {

constexpr int kBlock = 128;

__global__ void __launch_bounds__(kBlock)
    interleave_images(const float* images, float* staging, int count, int pixels, int channels) {
  await_previous();  // Lets the next kernel start early.
  const unsigned index = thread_index();
  if (index >= count) return;
  Floats<kStagedChannels> pixel{};
#pragma unroll
  for (int c = 0; c < kStagedChannels; ++c) {
    if (c < channels)
      pixel.at[c] = images[(index / pixels * channels + c) * pixels + index % pixels];
  }
  pixel.store(staging + index * kStagedChannels);
}

// A thread writes half of a folded pixel, which is two neighbours in one row of an image.
template <class Half>
__global__ void __launch_bounds__(kBlock) fold_images(const float* images, Half* staging, int count,
                                                      Volume in, Volume folded, int padding) {
  await_previous();  // Lets the next kernel start early.
  const unsigned index = thread_index();
  if (index >= count) return;
  const unsigned line = index / 2 / folded.width;
  const unsigned image = line / folded.height;
  const unsigned y = line % folded.height * 2 + index % 2 - padding;
  const unsigned x = index / 2 % folded.width * 2 - padding;
  Floats<2 * kStagedChannels> pair{};
#pragma unroll
  for (int i = 0; i < 2 * kStagedChannels; ++i) {
    const int c = i % kStagedChannels;
    const unsigned own_x = x + i / kStagedChannels;
    if (c < in.channels && y < in.height && own_x < in.width)
      pair.at[i] = images[((image * in.channels + c) * in.height + y) * in.width + own_x];
  }
  pair.store(staging + std::int64_t{index} * 2 * kStagedChannels);
}

// Adds the bias and applies the activation, in place. `run` is the number of consecutive values
// that belong to one channel.
template <class Value, int kCount>
__global__ void __launch_bounds__(kBlock)
    add_bias(Value* output, const float* bias, unsigned count, unsigned run, unsigned channels,
             float lowest, float highest) {
  await_previous();
  const unsigned first = thread_index() * kCount;
  if (first >= count) return;
  const unsigned channel = first / run % channels;
  if constexpr (kCount == 1) {
    output[first] =
        fminf(fmaxf(static_cast<float>(output[first]) + bias[channel], lowest), highest);
  } else {
    auto values = Floats<kCount>::load(output + first);
#pragma unroll
    for (int i = 0; i < kCount; ++i) values.at[i] += bias[run == 1 ? channel + i : channel];
    values.clamped(lowest, highest).store(output + first);
  }
}

template <class Value>
void stage_images(const float* images, const Layer& layer, const LayerSetting& setting,
                  void* stream) {
  constexpr bool kFolds = !std::is_same_v<Value, float>;
  const Volume seen = staged(layer, setting.element).in;
  const auto count = static_cast<int>(setting.batch * seen.pixels() * (kFolds ? 2 : 1));
  const Launch how{"stage_images", ceil_div(count, kBlock), kBlock, stream};
  auto* staging = static_cast<Value*>(setting.staging);
  if constexpr (kFolds) {
    launch(how, fold_images<Value>, images, staging, count, layer.in, seen, layer.padding);
  } else {
    launch(how, interleave_images, images, staging, count, static_cast<int>(seen.pixels()),
           layer.in.channels);
  }
}

}  // namespace

LayerPlan after_staging(LayerPlan plan, const Layer& layer, const LayerSetting& setting,
                        void* stream) {
  plan.run = [=, run = std::move(plan.run)](LayerOperands at) {
    visit_element(setting.element, [&](auto value) {
      stage_images<decltype(value)>(static_cast<const float*>(at.input), layer, setting, stream);
    });
    at.input = setting.staging;
    run(at);
  };
  return plan;
}

void finish_layer(const Layer& layer, const LayerSetting& setting, const LayerOperands& at,
                  void* stream) {
  const std::int64_t count = setting.batch * layer.out.size();
  const std::int64_t run = setting.layout == Layout::planar ? layer.out.pixels() : 1;
  const bool in_fours = (run == 1 ? layer.out.channels : run) % 4 == 0;
  visit_element(setting.element, [&](auto value) {
    using Value = decltype(value);
    launch({"add_bias", ceil_div(count, kBlock * (in_fours ? 4 : 1)), kBlock, stream},
           in_fours ? add_bias<Value, 4> : add_bias<Value, 1>, static_cast<Value*>(at.output),
           at.bias, static_cast<unsigned>(count), static_cast<unsigned>(run),
           static_cast<unsigned>(layer.out.channels), lowest_of(layer.activation),
           highest_of(layer.activation));
  });
}

}  // namespace bench::kernels::cuda
