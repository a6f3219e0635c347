#include "workloads/cnn/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/gemm/cpu.hpp"

namespace bench::workloads::cnn {
namespace {

using kernels::Layer;
using Doubles = std::vector<double>;

// Where in its plane the `tap`th value in the window of an output pixel is; -1 for the padding.
std::int64_t place_of_tap(const Layer& layer, std::int64_t pixel, int tap) {
  const std::int64_t y =
      pixel / layer.out.width * layer.stride - layer.padding + tap / layer.window_width();
  const std::int64_t x =
      pixel % layer.out.width * layer.stride - layer.padding + tap % layer.window_width();
  const bool inside = y >= 0 && y < layer.in.height && x >= 0 && x < layer.in.width;
  return inside ? y * layer.in.width + x : -1;
}

// A matrix [depth, pixels] that has the window of an output pixel in each column.
Doubles windows_of(const Layer& layer, const double* planes, kernels::cpu::Range pixels) {
  std::vector<std::int64_t> places;
  for (int tap = 0; tap < layer.taps(); ++tap) {
    for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel)
      places.push_back(place_of_tap(layer, pixel, tap));
  }
  Doubles windows(layer.depth() * pixels.length());
  for (auto next = windows.begin(); next != windows.end(); planes += layer.in.pixels()) {
    for (const std::int64_t place : places) *next++ = place < 0 ? 0 : planes[place];
  }
  return windows;
}

// For each group, its filters times its windows.
void filter_in_float64(const Layer& layer, const LayerValues& values, const Doubles& input,
                       Doubles& output) {
  constexpr std::int64_t kPixelsAtOnce = 256;
  constexpr std::int64_t kFiltersAtOnce = 128;
  const kernels::cpu::Range all_pixels{0, layer.out.pixels()};
  const kernels::cpu::Range all_filters{0, layer.out.channels / layer.groups};
  const Shape tasks{layer.groups, all_pixels.pieces(kPixelsAtOnce),
                    all_filters.pieces(kFiltersAtOnce)};
  const std::int64_t depth = layer.depth();
  const int taps = layer.taps();
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t task = 0; task < product(tasks); ++task) {
    const Shape at = coordinates(task, tasks);
    const kernels::cpu::Range pixels = all_pixels.piece(kPixelsAtOnce, at[1]);
    const kernels::cpu::Range filters = all_filters.piece(kFiltersAtOnce, at[2]);
    const std::int64_t first = at[0] * all_filters.end + filters.begin;
    const double* planes = input.data() + at[0] * (depth / taps) * layer.in.pixels();

    const Doubles weights(values.weights.data() + first * depth,
                          values.weights.data() + (first + filters.length()) * depth);
    Doubles sums(filters.length() * pixels.length());
    kernels::cpu::add_product_in_float64(weights.data(), windows_of(layer, planes, pixels).data(),
                                         sums.data(), filters.length(), pixels.length(), depth);
    for (std::int64_t i = 0; i < filters.length(); ++i) {
      const double bias = layer.biased ? values.bias[first + i] : 0;
      double* plane = output.data() + (first + i) * layer.out.pixels();
      for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel)
        plane[pixel] += sums[i * pixels.length() + pixel - pixels.begin] + bias;
    }
  }
}

double pass_in_float64(const Layer& layer, const LayerValues& values, const Doubles& input,
                       int channel, std::int64_t pixel) {
  const double* plane = input.data() + channel * layer.in.pixels();
  switch (layer.kind) {
    case Layer::Kind::batch_norm: {
      const auto part = [&](int i) -> double {
        return values.weights[i * layer.in.channels + channel];
      };
      return (plane[pixel] - part(2)) / std::sqrt(part(3) + kernels::kBatchNormEpsilon) * part(0) +
             part(1);
    }
    case Layer::Kind::max_pool: {
      double largest = -HUGE_VAL;
      for (int tap = 0; tap < layer.taps(); ++tap) {
        const std::int64_t place = place_of_tap(layer, pixel, tap);
        if (place >= 0) largest = std::max(largest, plane[place]);
      }
      return largest;
    }
    case Layer::Kind::mean_pool:
      return std::accumulate(plane, plane + layer.taps(), 0.0) / layer.taps();
    case Layer::Kind::local_norm: {
      constexpr int kReach = kernels::kLocalNormChannels / 2;
      double squares = 0;
      for (int near = std::max(channel - kReach, 0);
           near <= std::min(channel + kReach, layer.in.channels - 1); ++near) {
        const double value = input[near * layer.in.pixels() + pixel];
        squares += value * value;
      }
      return plane[pixel] /
             std::pow(1 + kernels::kLocalNormAlpha * squares / kernels::kLocalNormChannels,
                      kernels::kLocalNormBeta);
    }
    default: return plane[pixel];
  }
}

}  // namespace

void reference_layer(const Layer& layer, const LayerValues& values, const Doubles& input,
                     Doubles& output) {
  if (!layer.residual) output.assign(layer.out.size(), 0);
  if (layer.has_filter()) filter_in_float64(layer, values, input, output);
  const double lowest = lowest_of(layer.activation);
  const double highest = highest_of(layer.activation);
#pragma omp parallel for
  for (int channel = 0; channel < layer.out.channels; ++channel) {
    for (std::int64_t pixel = 0; pixel < layer.out.pixels(); ++pixel) {
      double& value = output[channel * layer.out.pixels() + pixel];
      if (!layer.has_filter()) value += pass_in_float64(layer, values, input, channel, pixel);
      value = std::clamp(value, lowest, highest);
    }
  }
}

ReferenceNetwork::ReferenceNetwork(const Network& network, const Arrays& state)
    : steps_(unfused(network)) {
  for (const NetworkNode& step : steps_) values_.push_back(values_of(step, state));
}

Doubles ReferenceNetwork::run(const Array& images, std::int64_t index) const {
  const std::int64_t size = steps_.front().layer.in.size();
  const Doubles image(images.data<float>() + index * size,
                      images.data<float>() + (index + 1) * size);
  const std::vector<int> readers = last_readers(steps_);
  std::vector<Doubles> outputs(steps_.size());
  for (int i = 0; i < std::ssize(steps_); ++i) {
    const NetworkNode& step = steps_[i];
    if (step.layer.residual) outputs[i] = std::move(outputs[step.shortcut]);
    reference_layer(step.layer, values_[i], step.layer.first ? image : outputs[step.input],
                    outputs[i]);
    if (!step.layer.first && readers[step.input] == i) outputs[step.input] = Doubles();
  }
  return std::move(outputs.back());
}

}  // namespace bench::workloads::cnn
