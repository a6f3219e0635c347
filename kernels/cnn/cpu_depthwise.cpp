// Depthwise 3 x 3 convolutions in the interleaved layout; cnn.hpp gives the maths. A few
// neighbouring pixels are computed together, so that they share the loads of weights and inputs.
// The rate of those loads bounds the speed.
#include "kernels/cnn/cpu_depthwise.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cnn/cpu_depthwise.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kChannelGrain>;
constexpr std::int64_t kLanes = hn::MaxLanes(Floats());
constexpr int kWindow = 3;

// A pixel's channels are taken a cache line at a time if the registers allow, since the pixels of a
// window often fall in the same cache set, and would not stay there until the next vector's turn.
constexpr int kVectors = kLanes == kChannelGrain ? 1 : 2;
constexpr int kMostPixels = kVectors == 1 ? 7 : 4;

// One row of the output, without the rows of its windows that lie outside the image. Each pointer
// is to the first channel that is wanted.
struct DepthwiseRow {
  const float* input;
  const float* weights;
  const float* bias;
  std::int64_t window_rows;
  std::int64_t channels;
  std::int64_t to_stride;
};

// Adds one row of each pixel's window. Of the input's columns that they cover, the first and the
// last may be outside the image, so `second` points to the second.
template <int kPixels, int kStride>
HWY_INLINE void add_window_row(const float* second, const float* weights, std::int64_t per_pixel,
                               bool has_first, bool has_last, hn::Vec<Floats> (&sums)[kPixels]) {
  constexpr int kColumns = (kPixels - 1) * kStride + kWindow;
  const Floats d;
  hn::Vec<Floats> taps[kWindow];
#pragma GCC unroll 3
  for (int dx = 0; dx < kWindow; ++dx) taps[dx] = hn::LoadU(d, weights + dx * per_pixel);
#pragma GCC unroll 16
  for (int column = 0; column < kColumns; ++column) {
    if ((column == 0 && !has_first) || (column == kColumns - 1 && !has_last)) continue;
    const auto value = hn::LoadU(d, second + (column - 1) * per_pixel);
#pragma GCC unroll 8
    for (int i = 0; i < kPixels; ++i) {
      const int dx = column - i * kStride;
      if (dx >= 0 && dx < kWindow) sums[i] = hn::MulAdd(value, taps[dx], sums[i]);
    }
  }
}

template <int kPixels, int kStride>
HWY_INLINE void convolve_pixels(const Layer& layer, const DepthwiseRow row, std::int64_t x,
                                float* to) {
  constexpr int kColumns = (kPixels - 1) * kStride + kWindow;
  const Floats d;
  const std::int64_t per_pixel = layer.in.channels;
  const std::int64_t per_row = layer.in.width * per_pixel;
  const std::int64_t left = x * kStride - layer.padding;
  const bool has_first = left >= 0;
  const bool has_last = left + kColumns <= layer.in.width;
  const auto lowest = hn::Set(d, lowest_of(layer.activation));
  const auto highest = hn::Set(d, highest_of(layer.activation));
  for (std::int64_t channel = 0; channel < row.channels; channel += kVectors * kLanes) {
    hn::Vec<Floats> sums[kVectors][kPixels];
#pragma GCC unroll 8
    for (int i = 0; i < kVectors * kPixels; ++i)
      sums[i % kVectors][i / kVectors] = hn::LoadU(d, row.bias + channel + i % kVectors * kLanes);
    const float* second = row.input + (left + 1) * per_pixel + channel;
    const float* weights = row.weights + channel;
    for (std::int64_t dy = 0; dy < row.window_rows; ++dy) {
#pragma GCC unroll 2
      for (int v = 0; v < kVectors; ++v) {
        add_window_row<kPixels, kStride>(second + dy * per_row + v * kLanes,
                                         weights + dy * kWindow * per_pixel + v * kLanes, per_pixel,
                                         has_first, has_last, sums[v]);
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < kVectors * kPixels; ++i) {
      hn::StoreU(hn::Min(highest, hn::Max(lowest, sums[i % kVectors][i / kVectors])), d,
                 to + i / kVectors * row.to_stride + channel + i % kVectors * kLanes);
    }
  }
}

template <int kPixels, int kStride>
void convolve_stretch(const Layer& layer, const DepthwiseRow& row, Range xs, float* to) {
  for (; xs.length() >= kPixels; xs.begin += kPixels, to += kPixels * row.to_stride)
    convolve_pixels<kPixels, kStride>(layer, row, xs.begin, to);
  if constexpr (kPixels > 1)
    convolve_stretch<std::min(kPixels - 1, 3), kStride>(layer, row, xs, to);
}

}  // namespace

void target_convolve_depthwise(const Layer& layer, const LayerOperands& at, Range pixels,
                               Range channels, float* to, std::int64_t to_stride) {
  const Volume& in = layer.in;
  const auto convolve =
      layer.stride == 1 ? convolve_stretch<kMostPixels, 1> : convolve_stretch<kMostPixels, 2>;
  for_each_stretch(
      layer.out, pixels, [&](std::int64_t image, std::int64_t y, Range xs, std::int64_t done) {
        const std::int64_t top = y * layer.stride - layer.padding;
        const Range ys{std::max<std::int64_t>(top, 0),
                       std::min<std::int64_t>(top + kWindow, in.height)};
        const std::int64_t first_pixel = (image * in.height + ys.begin) * in.width;
        const std::int64_t first_tap = (ys.begin - top) * kWindow;
        convolve(layer,
                 {static_cast<const float*>(at.input) + first_pixel * in.channels + channels.begin,
                  static_cast<const float*>(at.weights) + first_tap * in.channels + channels.begin,
                  at.bias + channels.begin, ys.length(), channels.length(), to_stride},
                 xs, to + done * to_stride);
      });
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(target_convolve_depthwise);

bool suits_depthwise(const Layer& layer) {
  return layer.is_depthwise() && layer.window == 3 && layer.stride <= 2 && layer.padding <= 1 &&
         layer.in.channels % kChannelGrain == 0 && !layer.residual;
}

void convolve_depthwise(const Layer& layer, const LayerOperands& at, Range pixels, Range channels,
                        float* to, std::int64_t to_stride) {
  HWY_DYNAMIC_DISPATCH(target_convolve_depthwise)(layer, at, pixels, channels, to, to_stride);
}

}  // namespace bench::kernels::cpu
#endif
