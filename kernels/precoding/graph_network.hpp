// The weights of the graph transformer, as they were trained and as the tuned kernels want them.
// Each form is one list of values, so the fields that name a matrix or a vector are offsets into
// it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace bench::kernels {

/// A node's two neighbourhoods, in the order of a layer's attention blocks.
enum Side { kSameUser, kSameAp, kSides };

struct Linear {
  int in;
  int out;
  std::int64_t weight;  ///< [out, in]
  std::int64_t bias;
};

struct AttentionBlock {
  Linear skip;
  Linear value;
  Linear query;
  Linear key;
};

struct GraphLayer {
  std::array<AttentionBlock, kSides> blocks;
  std::int64_t gain;  ///< With `shift`, the LayerNorm.
  std::int64_t shift;

  [[nodiscard]] int in() const { return blocks[0].skip.in; }
  [[nodiscard]] int out() const { return blocks[0].skip.out; }
};

struct GraphNetwork {
  std::vector<GraphLayer> layers;
  Linear head{};
  std::vector<float> values;
};

/// A layer that attends to its neighbours' inputs directly, with no keys or values.
///
/// query(x) . key(y) is (x S + s) . y plus a term that is the same for every neighbour y, which the
/// softmax ignores. And since the softmax sums to one, value() can be applied after the mixing. S
/// and s include 1 / sqrt(width), and log2(e) so that the softmax can use powers of two.
///
/// Everything is padded with zeros to `in` and `out`. A side's matrices follow one another.
struct FoldedLayer {
  static constexpr int kRowPadding = 4;  ///< Spreads the rows of S over a GPU's memory banks.

  int in;
  int out;
  int width;                                ///< `out` without the padding.
  std::array<std::int64_t, kSides> scores;  ///< [in + 1, in + kRowPadding]: S, then s.
  std::array<std::int64_t, kSides> values;  ///< [in + 1, out]; the last row is a bias.
  std::int64_t skip;                        ///< [in, out], for both sides. It follows the second.
  std::int64_t gain;
  std::int64_t shift;
};

struct FoldedNetwork {
  static constexpr int kHeadColumns = 8;

  std::vector<FoldedLayer> layers;
  std::int64_t head = 0;  ///< [last width + 1, kHeadColumns]; the last row is the bias.
  std::vector<float> values;

  [[nodiscard]] int widest() const {
    int most = 0;
    for (const FoldedLayer& layer : layers) most = std::max(most, layer.out);
    return most;
  }
};

/// The width that a folded layer pads to: 4, 16 or a multiple of 32.
int padded_width(std::int64_t width);

/// Works in float64, from the weights alone.
FoldedNetwork fold(const GraphNetwork& network);

}  // namespace bench::kernels
