// Reorders a layer's weights into the layouts that the kernels need.
#include <algorithm>
#include <cstring>

#include "bench/half.hpp"
#include "kernels/cnn/cnn.hpp"
#include "kernels/gemm/packed_columns.hpp"

namespace bench::kernels {
namespace {

bool is_folded(const Layer& layer, Element element) {
  return layer.first && element != Element::float32;
}

// The weights of a staged layer's filters, in the order [y, x, channel].
class Filters {
 public:
  Filters(const Layer& layer, Element element, const float* weights)
      : weights_(weights), given_depth_(layer.depth()) {
    const Layer seen = staged(layer, element);
    const int channels = seen.in.channels / layer.groups;
    const int fold = is_folded(layer, element) ? 2 : 1;
    const int per_pixel = channels / (fold * fold);
    for (int i = 0; i < seen.depth(); ++i) {
      const int tap = i / channels;
      const int pixel = i % channels / per_pixel;
      const int y = tap / seen.window_width() * fold + pixel / fold;
      const int x = tap % seen.window_width() * fold + pixel % fold;
      const int channel = i % per_pixel;
      const bool exists = y < layer.window_height() && x < layer.window_width() &&
                          channel < layer.in.channels / layer.groups;
      places_.push_back(exists ? channel * layer.taps() + y * layer.window_width() + x : -1);
    }
  }

  [[nodiscard]] std::int64_t depth() const { return std::ssize(places_); }

  // Returns zero for the padding, which includes any `i` from `depth()` on.
  [[nodiscard]] float at(std::int64_t filter, std::int64_t i) const {
    return i < depth() && places_[i] >= 0 ? weights_[filter * given_depth_ + places_[i]] : 0;
  }

 private:
  const float* weights_;
  std::int64_t given_depth_;
  std::vector<int> places_;
};

void store_as(Element element, float value, void* array, std::int64_t index) {
  switch (element) {
    case Element::float16: static_cast<Float16*>(array)[index] = value; break;
    case Element::bfloat16: static_cast<BFloat16*>(array)[index] = value; break;
    default: static_cast<float*>(array)[index] = value;
  }
}

// The `i`th weight of filter `out` is moved to the index `out * per_output + i * per_depth`.
Arrangement interleaved_weights(const Layer& layer, Element element, std::int64_t per_output,
                                std::int64_t per_depth) {
  return {staged(layer, element).weight_count() * bytes_of(element),
          [=](const float* from, void* to) {
            // One thread takes this many output channels, since they may share a cache line.
            constexpr int kTogether = 16;
            const Filters filters(layer, element, from);
#pragma omp parallel for
            for (int first = 0; first < layer.out.channels; first += kTogether) {
              const int end = std::min(first + kTogether, layer.out.channels);
              for (std::int64_t i = 0; i < filters.depth(); ++i) {
                for (int out = first; out < end; ++out)
                  store_as(element, filters.at(out, i), to, out * per_output + i * per_depth);
              }
            }
          }};
}

void pack_filter(const Filters& filters, std::int64_t filter, const PackedColumns& layout,
                 std::int64_t column, Element element, std::byte* to) {
  for (std::int64_t first = 0; first < filters.depth(); first += PackedColumns::kChunkValues) {
    std::byte* high = to + layout.chunk_at(column, first, false);
    for (int i = 0; i < PackedColumns::kChunkValues; ++i) {
      const float weight = filters.at(filter, first + i);
      const int place = layout.place_in_chunk(i);
      store_as(layout.is_split() ? Element::bfloat16 : element, weight, high, place);
      if (!layout.is_split()) continue;
      const float rest = weight - static_cast<float>(BFloat16(weight));
      store_as(Element::bfloat16, rest, to + layout.chunk_at(column, first, true), place);
    }
  }
}

}  // namespace

Arrangement unchanged_weights(const Layer& layer) {
  const std::int64_t bytes = layer.weight_count() * bytes_of(Element::float32);
  return {bytes, [bytes](const float* from, void* to) { std::memcpy(to, from, bytes); }};
}

Arrangement weights_by_output(const Layer& layer, Element element) {
  return interleaved_weights(layer, element, staged(layer, element).depth(), 1);
}

Arrangement weights_by_tap(const Layer& layer) {
  return interleaved_weights(layer, Element::float32, 1, layer.out.channels);
}

Arrangement packed_weights(const Layer& layer, Element element) {
  const PackedColumns layout{bytes_of(element), layer.out.channels / layer.groups,
                             staged(layer, element).depth()};
  return {layer.groups * layout.bytes(), [=](const float* from, void* to) {
            const Filters filters(layer, element, from);
            std::memset(to, 0, layer.groups * layout.bytes());
#pragma omp parallel for
            for (int out = 0; out < layer.out.channels; ++out) {
              pack_filter(filters, out, layout, out % layout.columns, element,
                          static_cast<std::byte*>(to) + out / layout.columns * layout.bytes());
            }
          }};
}

Layer staged(Layer layer, Element element) {
  if (layer.first) layer.in.channels = kStagedChannels;
  if (!is_folded(layer, element)) return layer;
  layer.window = (layer.window + 1) / 2;
  layer.stride /= 2;
  layer.padding = 0;
  layer.in = {4 * kStagedChannels, (layer.out.height - 1) * layer.stride + layer.window,
              (layer.out.width - 1) * layer.stride + layer.window};
  return layer;
}

}  // namespace bench::kernels
