// Converts trained weights into the folded form that `FoldedLayer` in graph_network.hpp describes.
// This is done beforehand, and is not part of a run.
#include "kernels/precoding/graph_network.hpp"

#include <cmath>
#include <numbers>

#include "kernels/common/integer.hpp"

namespace bench::kernels {
namespace {

class Folder {
 public:
  Folder(const GraphNetwork& from, FoldedNetwork& to) : from_(from), to_(to) {}

  FoldedLayer layer(const GraphLayer& given) {
    FoldedLayer made{
        padded_width(given.in()), padded_width(given.out()), given.out(), {}, {}, 0, 0, 0};
    for (const Side side : {kSameUser, kSameAp}) {
      const AttentionBlock& block = given.blocks[side];
      made.scores[side] = scores(block, made.in);
      made.values[side] = zeros(made.in + 1, made.out);
      const std::int64_t bias = made.values[side] + made.in * made.out;
      add_transposed(block.value, made.values[side], bias, made.out);
    }
    made.skip = zeros(made.in, made.out);
    for (const Side side : {kSameUser, kSameAp}) {
      add_transposed(given.blocks[side].skip, made.skip, made.values[side] + made.in * made.out,
                     made.out);
    }
    made.gain = padded(given.gain, given.out());
    made.shift = padded(given.shift, given.out());
    return made;
  }

  std::int64_t head(const Linear& given) {
    constexpr int kColumns = FoldedNetwork::kHeadColumns;
    const int in = padded_width(given.in);
    const std::int64_t made = zeros(in + 1, kColumns);
    add_transposed(given, made, made + in * kColumns, kColumns);
    return made;
  }

 private:
  // Returns a weight, treating the bias as the weight of one extra input.
  [[nodiscard]] double weight(const Linear& linear, int out, int in) const {
    return from_.values[in < linear.in ? linear.weight + out * linear.in + in : linear.bias + out];
  }

  std::int64_t zeros(std::int64_t rows, std::int64_t columns) {
    const std::int64_t first = std::ssize(to_.values);
    to_.values.resize(first + rows * columns);
    return first;
  }

  std::int64_t padded(std::int64_t vector, int width) {
    const std::int64_t made = zeros(1, padded_width(width));
    for (int i = 0; i < width; ++i) to_.values[made + i] = from_.values[vector + i];
    return made;
  }

  void add_transposed(const Linear& linear, std::int64_t matrix, std::int64_t bias, int columns) {
    for (int i = 0; i <= linear.in; ++i) {
      float* row = &to_.values[i < linear.in ? matrix + i * columns : bias];
      for (int o = 0; o < linear.out; ++o) row[o] += static_cast<float>(weight(linear, o, i));
    }
  }

  std::int64_t scores(const AttentionBlock& block, int padded_in) {
    const int in = block.query.in;
    const int stride = padded_in + FoldedLayer::kRowPadding;
    const double factor = std::numbers::log2e / std::sqrt(block.query.out);
    const std::int64_t made = zeros(padded_in + 1, stride);
    for (int i = 0; i <= in; ++i) {
      for (int j = 0; j < in; ++j) {
        double sum = 0;
        for (int o = 0; o < block.query.out; ++o) {
          sum += weight(block.query, o, i) * weight(block.key, o, j);
        }
        to_.values[made + (i < in ? i : padded_in) * stride + j] = static_cast<float>(sum * factor);
      }
    }
    return made;
  }

  const GraphNetwork& from_;
  FoldedNetwork& to_;
};

}  // namespace

int padded_width(std::int64_t width) {
  if (width <= 4) return 4;
  return static_cast<int>(width <= 16 ? 16 : round_up(width, 32));
}

FoldedNetwork fold(const GraphNetwork& network) {
  FoldedNetwork folded;
  Folder folder(network, folded);
  for (const GraphLayer& layer : network.layers) folded.layers.push_back(folder.layer(layer));
  folded.head = folder.head(network.head);
  return folded;
}

}  // namespace bench::kernels
