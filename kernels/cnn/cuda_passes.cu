// The layers that do little arithmetic per value: depthwise convolutions (a 3 x 3 filter for each
// channel), pooling and local response normalisation; cnn.hpp gives the maths. Values are stored as
// [image, y, x, channel], and a thread handles four channels. Memory bandwidth bounds the speed, or
// latency does for a small batch.
#include "kernels/cnn/cuda.hpp"
#include "kernels/common/cuda_floats.cuh"
#include "kernels/common/cuda_launch.cuh"

namespace bench::kernels::cuda {
namespace {

using Four = Floats<4>;

constexpr int kBlock = 128;
constexpr int kMeanLanes = 8;

struct Pass {
  Layer layer;
  int batch;
  LayerOperands at;
};

// The coordinates of the `index`th group of four channels in a batch, taking each image to have
// `height` rows.
struct Place {
  int channel;
  int x;
  int y;
  int image;

  __device__ Place(unsigned index, const Volume& volume, unsigned height) {
    const unsigned fours = volume.channels / 4;
    channel = index % fours * 4;
    x = index / fours % volume.width;
    y = index / fours / volume.width % height;
    image = index / fours / volume.width / height;
  }

  __device__ int offset(const Volume& volume, int row, int column) const {
    return ((image * volume.height + row) * volume.width + column) * volume.channels + channel;
  }
};

__device__ bool contains(const Volume& volume, int y, int x) {
  return y >= 0 && y < volume.height && x >= 0 && x < volume.width;
}

// Each thread computes `kRows` vertically adjacent outputs. Their 3 x 3 windows overlap, so the
// thread loads each input value only once.
template <int kStride, int kRows>
__global__ void __launch_bounds__(kBlock) convolve_depthwise(const Pass pass) {
  const Layer& layer = pass.layer;
  const Place place(thread_index(), layer.out, (layer.out.height + kRows - 1) / kRows);
  Four weights[9];
#pragma unroll
  for (int i = 0; i < 9; ++i)
    weights[i] = Four::load(pass.at.weights + i * layer.out.channels + place.channel);
  Four sums[kRows];
#pragma unroll
  for (Four& sum : sums) sum = Four::load_or_zero(pass.at.bias, place.channel);
  await_previous();
  if (place.image >= pass.batch) return;

#pragma unroll
  for (int i = 0; i < ((kRows - 1) * kStride + 3) * 3; ++i) {
    const int y = place.y * kRows * kStride - layer.padding + i / 3;
    const int x = place.x * kStride - layer.padding + i % 3;
    const Four value = contains(layer.in, y, x)
                           ? Four::load(pass.at.input + place.offset(layer.in, y, x))
                           : Four{};
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const int tap = i - row * kStride * 3;
      if (tap < 0 || tap >= 9) continue;
#pragma unroll
      for (int c = 0; c < 4; ++c) sums[row].at[c] += value.at[c] * weights[tap].at[c];
    }
  }
#pragma unroll
  for (int row = 0; row < kRows; ++row) {
    const int y = place.y * kRows + row;
    if (y >= layer.out.height) break;
    sums[row]
        .clamped(lowest_of(layer.activation), highest_of(layer.activation))
        .store(pass.at.output + place.offset(layer.out, y, place.x));
  }
}

// Max pooling over 3 x 3 windows. A tap that falls in the padding is clamped to the edge of the
// image. That pixel is in the window anyway, so the maximum does not change.
__global__ void __launch_bounds__(kBlock) pool_largest(const Pass pass) {
  const Layer& layer = pass.layer;
  const Place place(thread_index(), layer.out, layer.out.height);
  await_previous();
  if (place.image >= pass.batch) return;
  Four largest{{-INFINITY, -INFINITY, -INFINITY, -INFINITY}};
#pragma unroll
  for (int i = 0; i < 9; ++i) {
    const int y = min(max(place.y * layer.stride - layer.padding + i / 3, 0), layer.in.height - 1);
    const int x = min(max(place.x * layer.stride - layer.padding + i % 3, 0), layer.in.width - 1);
    const Four value = Four::load(pass.at.input + place.offset(layer.in, y, x));
#pragma unroll
    for (int c = 0; c < 4; ++c) largest.at[c] = fmaxf(largest.at[c], value.at[c]);
  }
  largest.store(pass.at.output + thread_index() * 4);
}

// Global average pooling. `kMeanLanes` adjacent threads divide the pixels between them.
__global__ void __launch_bounds__(kBlock) pool_mean(const Pass pass) {
  const Layer& layer = pass.layer;
  const Place place(thread_index() / kMeanLanes, layer.out, 1);
  const int pixels = layer.in.height * layer.in.width;
  const int lane = threadIdx.x % kMeanLanes;
  await_previous();
  Four sum{};
#pragma unroll 8
  for (int pixel = lane; pixel < (place.image < pass.batch ? pixels : 0); pixel += kMeanLanes)
    sum.add(1, Four::load(pass.at.input + place.offset(layer.in, 0, pixel)));
#pragma unroll
  for (float& value : sum.at) value = sum_over_lanes(value, kMeanLanes) / pixels;
  if (lane == 0 && place.image < pass.batch)
    sum.store(pass.at.output + place.offset(layer.out, 0, 0));
}

__global__ void __launch_bounds__(kBlock) normalise_locally(const Pass pass) {
  static_assert(kLocalNormChannels == 5 && kLocalNormBeta == 0.75);
  const Place place(thread_index(), pass.layer.out, pass.layer.out.height);
  await_previous();
  if (place.image >= pass.batch) return;
  const float* own = pass.at.input + thread_index() * 4;
  const Four near[3]{place.channel > 0 ? Four::load(own - 4) : Four{}, Four::load(own),
                     place.channel + 4 < pass.layer.in.channels ? Four::load(own + 4) : Four{}};
  Four result;
#pragma unroll
  for (int c = 0; c < 4; ++c) {
    float squares = 0;
#pragma unroll
    for (int i = c + 2; i <= c + 6; ++i) squares += near[i / 4].at[i % 4] * near[i / 4].at[i % 4];
    const float root =
        rsqrtf(1 + static_cast<float>(kLocalNormAlpha / kLocalNormChannels) * squares);
    result.at[c] = near[1].at[c] * root * sqrtf(root);
  }
  result.store(pass.at.output + thread_index() * 4);
}

__global__ void __launch_bounds__(kBlock)
    interleave_images(const float* images, float* staging, int count, int pixels, int channels) {
  await_previous();  // Lets the next kernel start early.
  const unsigned index = thread_index();
  if (index >= count) return;
  Four pixel{};
#pragma unroll
  for (int c = 0; c < kStagedChannels; ++c) {
    if (c < channels)
      pixel.at[c] = images[(index / pixels * channels + c) * pixels + index % pixels];
  }
  pixel.store(staging + index * kStagedChannels);
}

// Adds the bias and applies the activation, in place. `run` is the number of consecutive values
// that belong to one channel.
template <int kCount>
__global__ void __launch_bounds__(kBlock)
    add_bias(const LayerOperands at, unsigned count, unsigned run, unsigned channels, float lowest,
             float highest) {
  await_previous();
  const unsigned first = thread_index() * kCount;
  if (first >= count) return;
  auto values = Floats<kCount>::load(at.output + first);
  const unsigned channel = first / run % channels;
#pragma unroll
  for (int i = 0; i < kCount; ++i) values.at[i] += at.bias[run == 1 ? channel + i : channel];
  values.clamped(lowest, highest).store(at.output + first);
}

}  // namespace

LayerPlans pass_plans(const Layer& layer, int batch, void* stream) {
  LayerPlans plans;
  const auto add = [&](void (*kernel)(Pass), const char* name, std::int64_t rows) {
    const std::int64_t threads = batch * rows * layer.out.width * (layer.out.channels / 4);
    plans.push_back({"ours", [=](const LayerOperands& at) {
                       launch({name, ceil_div(threads, kBlock), kBlock, stream, 0, Start::early},
                              kernel, Pass{layer, batch, at});
                     }});
    if (layer.has_filter()) plans.back().arrangement = weights_by_tap(layer);
  };
  if (layer.in.channels % 4 != 0 || layer.residual) return plans;
  const int height = layer.out.height;
  if (layer.kind == Layer::Kind::convolution && layer.groups == layer.in.channels &&
      layer.groups == layer.out.channels && layer.window == 3 && layer.stride <= 2) {
    const bool unit_stride = layer.stride == 1;
    add(unit_stride ? convolve_depthwise<1, 1> : convolve_depthwise<2, 1>, "convolve_depthwise",
        height);
    add(unit_stride ? convolve_depthwise<1, 7> : convolve_depthwise<2, 4>, "convolve_depthwise",
        ceil_div(height, unit_stride ? 7 : 4));
  }
  if (layer.kind == Layer::Kind::max_pool && layer.window == 3)
    add(pool_largest, "pool_largest", height);
  if (layer.kind == Layer::Kind::mean_pool) add(pool_mean, "pool_mean", kMeanLanes);
  if (layer.kind == Layer::Kind::local_norm) add(normalise_locally, "normalise_locally", height);
  return plans;
}

LayerPlan after_staging(LayerPlan plan, const Layer& layer, const LayerSetting& setting,
                        void* stream) {
  plan.run = [=, run = std::move(plan.run)](LayerOperands at) {
    const auto pixels = static_cast<int>(layer.in.pixels());
    launch({"interleave_images", ceil_div(setting.batch * pixels, kBlock), kBlock, stream},
           interleave_images, at.input, setting.staging, setting.batch * pixels, pixels,
           layer.in.channels);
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
  launch({"add_bias", ceil_div(count, kBlock * (in_fours ? 4 : 1)), kBlock, stream},
         in_fours ? add_bias<4> : add_bias<1>, at, static_cast<unsigned>(count),
         static_cast<unsigned>(run), static_cast<unsigned>(layer.out.channels),
         lowest_of(layer.activation), highest_of(layer.activation));
}

}  // namespace bench::kernels::cuda
