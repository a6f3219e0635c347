#include "workloads/cnn/reference.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/common/cpu_parallel.hpp"

namespace bench::workloads::cnn {
namespace {

using kernels::Layer;
using Doubles = std::vector<double>;

// The `tap`th value in the window of an output pixel, or `outside` for one in the padding.
double value_at_tap(const Layer& layer, const double* plane, std::int64_t pixel, int tap,
                    double outside) {
  const std::int64_t y =
      pixel / layer.out.width * layer.stride - layer.padding + tap / layer.window_width();
  const std::int64_t x =
      pixel % layer.out.width * layer.stride - layer.padding + tap % layer.window_width();
  const bool inside = y >= 0 && y < layer.in.height && x >= 0 && x < layer.in.width;
  return inside ? plane[y * layer.in.width + x] : outside;
}

// For each group, its filters times a matrix that has a window in each column.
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

    Eigen::MatrixXd windows(pixels.length(), depth);
    for (std::int64_t i = 0; i < depth; ++i) {
      for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
        windows(pixel - pixels.begin, i) = value_at_tap(
            layer, planes + i / taps * layer.in.pixels(), pixel, static_cast<int>(i % taps), 0);
      }
    }
    const Eigen::MatrixXd weights =
        Eigen::Map<const Eigen::MatrixXf>(values.weights.data() + first * depth, depth,
                                          filters.length())
            .cast<double>();
    const Eigen::MatrixXd sums = windows * weights;
    for (std::int64_t i = 0; i < filters.length(); ++i) {
      const double bias = layer.biased ? values.bias[first + i] : 0;
      double* plane = output.data() + (first + i) * layer.out.pixels();
      for (std::int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel)
        plane[pixel] += sums(pixel - pixels.begin, i) + bias;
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
      for (int tap = 0; tap < layer.taps(); ++tap)
        largest = std::max(largest, value_at_tap(layer, plane, pixel, tap, -HUGE_VAL));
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
