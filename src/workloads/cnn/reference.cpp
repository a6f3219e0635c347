#include "workloads/cnn/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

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

// Those places for some output pixels, as [taps, pixels].
Shape places_of_taps(const Layer& layer, kernels::cpu::Range pixels) {
  Shape places;
  for (int tap = 0; tap < layer.taps(); ++tap) {
    for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel)
      places.push_back(place_of_tap(layer, pixel, tap));
  }
  return places;
}

// Fills a matrix [depth, pixels] that has the window of an output pixel in each column.
void gather_windows(const Layer& layer, const double* planes, const Shape& places,
                    Doubles& windows) {
  for (auto next = windows.begin(); next != windows.end(); planes += layer.in.pixels()) {
    for (const std::int64_t place : places) *next++ = place < 0 ? 0 : planes[place];
  }
}

// sums[filters, pixels] = weights[filters, depth] * windows[depth, pixels]
Doubles apply_filters(std::span<const float> weights, const Doubles& windows, std::int64_t depth) {
  const std::int64_t filters = std::ssize(weights) / depth;
  const std::int64_t pixels = std::ssize(windows) / depth;
  Doubles sums(filters * pixels);
  if (pixels > 1) {
    const Doubles wide(weights.begin(), weights.end());
    kernels::cpu::add_product_in_float64(wide.data(), windows.data(), sums.data(), filters, pixels,
                                         depth);
    return sums;
  }
  for (std::int64_t i = 0; i < filters; ++i) {
    const float* filter = &weights[i * depth];
    sums[i] = std::transform_reduce(filter, filter + depth, windows.begin(), 0.0);
  }
  return sums;
}

// For each group, its filters times its windows.
void filter_in_float64(const Layer& layer, const LayerValues& values, const Doubles& input,
                       Doubles& output) {
  constexpr std::int64_t kPixelsAtOnce = 256;
  constexpr std::int64_t kFiltersAtOnce = 128;
  const kernels::cpu::Range all_pixels{0, layer.out.pixels()};
  const kernels::cpu::Range all_filters{0, layer.out.channels / layer.groups};
  const Shape tasks{all_pixels.pieces(kPixelsAtOnce), all_filters.pieces(kFiltersAtOnce)};
  const std::int64_t depth = layer.depth();
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t task = 0; task < product(tasks); ++task) {
    const Shape at = coordinates(task, tasks);
    const kernels::cpu::Range pixels = all_pixels.piece(kPixelsAtOnce, at[0]);
    const kernels::cpu::Range filters = all_filters.piece(kFiltersAtOnce, at[1]);
    const Shape places = places_of_taps(layer, pixels);
    Doubles windows(depth * pixels.length());
    for (std::int64_t group = 0; group < layer.groups; ++group) {
      const std::int64_t first = group * all_filters.end + filters.begin;
      gather_windows(layer, input.data() + group * (depth / layer.taps()) * layer.in.pixels(),
                     places, windows);
      const Doubles sums =
          apply_filters(std::span(values.weights).subspan(first * depth, filters.length() * depth),
                        windows, depth);
      for (std::int64_t i = 0; i < filters.length(); ++i) {
        const double bias = layer.biased ? values.bias[first + i] : 0;
        double* plane = output.data() + (first + i) * layer.out.pixels();
        for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel)
          plane[pixel] += sums[i * pixels.length() + pixel - pixels.begin] + bias;
      }
    }
  }
}

void add_normalised(const Layer& layer, const LayerValues& values, const Doubles& input,
                    int channel, std::span<double> plane) {
  const auto part = [&](int i) -> double {
    return values.weights[i * layer.in.channels + channel];
  };
  const double scale = part(0) / std::sqrt(part(3) + kernels::kBatchNormEpsilon);
  const double shift = part(1);
  const double mean = part(2);
  const double* from = input.data() + channel * layer.in.pixels();
  for (double& value : plane) value += (*from++ - mean) * scale + shift;
}

double pass_in_float64(const Layer& layer, const Doubles& input, int channel, std::int64_t pixel) {
  const double* plane = input.data() + channel * layer.in.pixels();
  switch (layer.kind) {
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
    const auto plane = std::span(output).subspan(channel * layer.out.pixels(), layer.out.pixels());
    if (layer.kind == Layer::Kind::batch_norm) {
      add_normalised(layer, values, input, channel, plane);
    } else if (!layer.has_filter()) {
      for (std::int64_t pixel = 0; pixel < std::ssize(plane); ++pixel)
        plane[pixel] += pass_in_float64(layer, input, channel, pixel);
    }
    for (double& value : plane) value = std::clamp(value, lowest, highest);
  }
}

ReferenceNetwork::ReferenceNetwork(const Network& network, const Arrays& state, bool fused)
    : steps_(fused ? network : unfused(network)) {
  for (const NetworkNode& step : steps_) values_.push_back(values_of(step, state));
}

Doubles ReferenceNetwork::run(const Array& images, std::int64_t index,
                              const Observer& after_step) const {
  const std::int64_t size = steps_.front().layer.in.size();
  const Doubles image(images.data<float>() + index * size,
                      images.data<float>() + (index + 1) * size);
  const std::vector<int> readers = last_readers(steps_);
  std::vector<Doubles> outputs(steps_.size());
  Doubles spare;  // A layer reuses the memory of one that is done with, which spares page faults.
  for (int i = 0; i < std::ssize(steps_); ++i) {
    const NetworkNode& step = steps_[i];
    outputs[i] = std::exchange(step.layer.residual ? outputs[step.shortcut] : spare, {});
    reference_layer(step.layer, values_[i], step.layer.first ? image : outputs[step.input],
                    outputs[i]);
    if (after_step) after_step(step, outputs[i]);
    if (!step.layer.first && readers[step.input] == i) spare = std::move(outputs[step.input]);
  }
  return std::move(outputs.back());
}

std::optional<Excess> first_value_beyond(double limit, const Network& network, const Arrays& state,
                                         const Array& images) {
  std::optional<Excess> first;
  const auto look = [&](const std::string& place, const auto& values) {
    const auto found =
        std::ranges::find_if(values, [&](double value) { return std::abs(value) > limit; });
    if (!first && found != values.end()) first = {place, *found};
  };
  look("the images", std::span(images.data<float>(), images.size()));
  for (const NetworkNode& node : network)
    look("the weights of " + node.name, values_of(node, state).weights);
  const ReferenceNetwork reference(network, state, true);
  for (std::int64_t image = 0; !first && image < images.shape()[0]; ++image) {
    // A layer without a name, such as a pool, makes no value larger.
    std::ignore = reference.run(images, image, [&](const NetworkNode& node, const Doubles& output) {
      if (!node.layer.last) look("the output of " + node.name, output);
    });
  }
  return first;
}

}  // namespace bench::workloads::cnn
