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

template <class Value>
struct Pass {
  Layer layer;
  int batch;
  const Value* input;
  Value* output;
  const float* weights;
  const float* bias;
  bool backwards;

  __device__ unsigned thread() const {
    return (backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * kBlock + threadIdx.x;
  }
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
template <class Value, int kStride, int kRows>
__global__ void __launch_bounds__(kBlock) convolve_depthwise(const Pass<Value> pass) {
  const Layer& layer = pass.layer;
  const Place place(pass.thread(), layer.out, (layer.out.height + kRows - 1) / kRows);
  Four weights[9];
#pragma unroll
  for (int i = 0; i < 9; ++i)
    weights[i] = Four::load(pass.weights + i * layer.out.channels + place.channel);
  Four sums[kRows];
#pragma unroll
  for (Four& sum : sums) sum = Four::load_or_zero(pass.bias, place.channel);
  await_previous();
  if (place.image >= pass.batch) return;

#pragma unroll
  for (int i = 0; i < ((kRows - 1) * kStride + 3) * 3; ++i) {
    const int y = place.y * kRows * kStride - layer.padding + i / 3;
    const int x = place.x * kStride - layer.padding + i % 3;
    const Four value =
        Four::load_if(contains(layer.in, y, x), pass.input + place.offset(layer.in, y, x));
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const int tap = i - row * kStride * 3;
      if (tap >= 0 && tap < 9) sums[row].add(value, weights[tap]);
    }
  }
#pragma unroll
  for (int row = 0; row < kRows; ++row) {
    const int y = place.y * kRows + row;
    if (y >= layer.out.height) break;
    sums[row]
        .clamped(lowest_of(layer.activation), highest_of(layer.activation))
        .store(pass.output + place.offset(layer.out, y, place.x));
  }
}

// Returns the four channels at `own`, after local response normalisation.
template <class Value>
__device__ Four load_normalised(const Value* own, int channel, int channels) {
  static_assert(kLocalNormChannels == 5 && kLocalNormBeta == 0.75);
  const Four near[3]{Four::load_if(channel > 0, own - 4), Four::load(own),
                     Four::load_if(channel + 4 < channels, own + 4)};
  Four result;
#pragma unroll
  for (int c = 0; c < 4; ++c) {
    float squares = 0;
#pragma unroll
    for (int i = c + 2; i <= c + 6; ++i) squares += near[i / 4].at[i % 4] * near[i / 4].at[i % 4];
    const float root =
        rsqrtf(1 + static_cast<float>(kLocalNormAlpha / kLocalNormChannels) * squares);
    result.at[c] = near[1].at[c] * root * root * rsqrtf(root);
  }
  return result;
}

// Max pooling over 3 x 3 windows, of values that are normalised first if `kNormalises`. A tap that
// falls in the padding is clamped to the edge of the image. That pixel is in the window anyway, so
// the maximum does not change.
template <class Value, bool kNormalises>
__global__ void __launch_bounds__(kBlock) pool_largest(const Pass<Value> pass) {
  const Layer& layer = pass.layer;
  const Place place(pass.thread(), layer.out, layer.out.height);
  await_previous();
  if (place.image >= pass.batch) return;
  Four largest{{-INFINITY, -INFINITY, -INFINITY, -INFINITY}};
#pragma unroll
  for (int i = 0; i < 9; ++i) {
    const int y = min(max(place.y * layer.stride - layer.padding + i / 3, 0), layer.in.height - 1);
    const int x = min(max(place.x * layer.stride - layer.padding + i % 3, 0), layer.in.width - 1);
    const Value* own = pass.input + place.offset(layer.in, y, x);
    const Four value =
        kNormalises ? load_normalised(own, place.channel, layer.in.channels) : Four::load(own);
#pragma unroll
    for (int c = 0; c < 4; ++c) largest.at[c] = fmaxf(largest.at[c], value.at[c]);
  }
  largest.store(pass.output + pass.thread() * 4);
}

// Global average pooling. `kMeanLanes` adjacent threads divide the pixels between them.
template <class Value>
__global__ void __launch_bounds__(kBlock) pool_mean(const Pass<Value> pass) {
  const Layer& layer = pass.layer;
  const Place place(pass.thread() / kMeanLanes, layer.out, 1);
  const int pixels = layer.in.height * layer.in.width;
  const int lane = threadIdx.x % kMeanLanes;
  await_previous();
  Four sum{};
#pragma unroll 8
  for (int pixel = lane; pixel < (place.image < pass.batch ? pixels : 0); pixel += kMeanLanes)
    sum.add(1, Four::load(pass.input + place.offset(layer.in, 0, pixel)));
#pragma unroll
  for (float& value : sum.at) value = sum_over_lanes(value, kMeanLanes) / pixels;
  if (lane == 0 && place.image < pass.batch) sum.store(pass.output + place.offset(layer.out, 0, 0));
}

template <class Value>
__global__ void __launch_bounds__(kBlock) normalise_locally(const Pass<Value> pass) {
  const Place place(pass.thread(), pass.layer.out, pass.layer.out.height);
  await_previous();
  if (place.image >= pass.batch) return;
  load_normalised(pass.input + pass.thread() * 4, place.channel, pass.layer.in.channels)
      .store(pass.output + pass.thread() * 4);
}

// The kernel has a thread for each four channels of `rows` rows of each output image.
template <class Value>
LayerPlan plan_of(void (*kernel)(Pass<Value>), const char* name, const Layer& layer, int batch,
                  std::int64_t rows, void* stream, bool absorbs = false) {
  const std::int64_t threads = batch * rows * layer.out.width * (layer.out.channels / 4);
  const auto run = [=](const LayerOperands& at) {
    launch(
        {name, ceil_div(threads, kBlock), kBlock, stream, 0, Start::early}, kernel,
        Pass<Value>{layer, batch, static_cast<const Value*>(absorbs ? at.before->input : at.input),
                    static_cast<Value*>(at.output), static_cast<const float*>(at.weights), at.bias,
                    at.backwards});
  };
  LayerPlan plan{"ours", run, layer.has_filter() ? weights_by_tap(layer) : Arrangement()};
  if (absorbs) plan.absorbed.emplace();
  plan.variant = name;
  return plan;
}

template <class Value>
LayerPlans plans_of(const Layer& layer, int batch, void* stream) {
  LayerPlans plans;
  const auto add = [&](void (*kernel)(Pass<Value>), const char* name, std::int64_t rows) {
    plans.push_back(plan_of(kernel, name, layer, batch, rows, stream));
  };
  const int height = layer.out.height;
  if (layer.is_depthwise() && layer.window == 3 && layer.stride <= 2) {
    const bool unit_stride = layer.stride == 1;
    add(unit_stride ? convolve_depthwise<Value, 1, 1> : convolve_depthwise<Value, 2, 1>,
        "convolve_depthwise", height);
    add(unit_stride ? convolve_depthwise<Value, 1, 7> : convolve_depthwise<Value, 2, 4>,
        "convolve_depthwise", ceil_div(height, unit_stride ? 7 : 4));
  }
  if (layer.kind == Layer::Kind::max_pool && layer.window == 3)
    add(pool_largest<Value, false>, "pool_largest", height);
  if (layer.kind == Layer::Kind::mean_pool) add(pool_mean<Value>, "pool_mean", kMeanLanes);
  if (layer.kind == Layer::Kind::local_norm)
    add(normalise_locally<Value>, "normalise_locally", height);
  return plans;
}

}  // namespace

LayerPlans pass_plans(const Layer& layer, const LayerSetting& setting, void* stream) {
  if (layer.in.channels % 4 != 0 || layer.residual) return {};
  return visit_element(setting.element, [&](auto value) {
    return plans_of<decltype(value)>(layer, setting.batch, stream);
  });
}

LayerPlans fused_pass_plans(const Layer& before, const Layer& layer, const LayerSetting& setting,
                            void* stream) {
  if (before.kind != Layer::Kind::local_norm || layer.window != 3 || layer.in.channels % 4 != 0)
    return {};
  return {visit_element(setting.element, [&](auto value) {
    return plan_of(pool_largest<decltype(value), true>, "pool_largest", layer, setting.batch,
                   layer.out.height, stream, true);
  })};
}

}  // namespace bench::kernels::cuda
