// Reorders a layer's weights into the layouts that the kernels need.
#include <algorithm>

#include "kernels/cnn/cnn.hpp"

namespace bench::kernels {
namespace {

// The weight at [out, channel, tap] is moved to the index
// `out * per_output + (tap * channels + channel) * per_depth`.
Arrangement interleaved_weights(const Layer& layer, std::int64_t per_output,
                                std::int64_t per_depth) {
  const std::int64_t count = staged(layer).weight_count();
  return {count, [=](const float* from, float* to) {
            // One thread takes this many output channels, since they may share a cache line.
            constexpr int kTogether = 16;
            const std::int64_t channels = staged(layer).in.channels / layer.groups;
            const std::int64_t depth = layer.depth();
            const std::int64_t taps = layer.taps();
            if (count != layer.weight_count()) std::fill_n(to, count, 0.0F);
#pragma omp parallel for
            for (int first = 0; first < layer.out.channels; first += kTogether) {
              const int end = std::min(first + kTogether, layer.out.channels);
              for (std::int64_t i = 0; i < depth; ++i) {
                float* place = to + (i % taps * channels + i / taps) * per_depth;
                for (int out = first; out < end; ++out)
                  place[out * per_output] = from[out * depth + i];
              }
            }
          }};
}

}  // namespace

Arrangement unchanged_weights(const Layer& layer) {
  const std::int64_t count = layer.weight_count();
  return {count, [count](const float* from, float* to) { std::copy_n(from, count, to); }};
}

Arrangement weights_by_output(const Layer& layer) {
  return interleaved_weights(layer, staged(layer).depth(), 1);
}

Arrangement weights_by_tap(const Layer& layer) {
  return interleaved_weights(layer, 1, layer.out.channels);
}

Layer staged(Layer layer) {
  if (layer.first) layer.in.channels = kStagedChannels;
  return layer;
}

}  // namespace bench::kernels
