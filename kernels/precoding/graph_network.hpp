// The weights of the graph transformer in two forms: as they were trained, and folded for the tuned
// kernels. Each form keeps all its numbers in one array, `values`, and the fields that name a
// matrix or a vector are offsets into that array.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace bench::kernels {

/// A node's two neighbourhoods: the other nodes of its user, and the other nodes of its access
/// point. A layer's attention blocks are in this order.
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
  std::int64_t gain;  ///< `gain` and `shift` are the LayerNorm's weight and bias.
  std::int64_t shift;

  [[nodiscard]] int in() const { return blocks[0].skip.in; }
  [[nodiscard]] int out() const { return blocks[0].skip.out; }
};

struct GraphNetwork {
  std::vector<GraphLayer> layers;
  Linear head{};
  std::vector<float> values;
};

/// A layer rewritten to attend to its neighbours' inputs directly, without computing their keys or
/// values. For a node with input x, whose neighbours on one side have inputs y,
///   mean = the mean of y, weighted by the softmax of (x S + s) . y
///   output = LayerNorm(ReLU(x * skip + the sum over both sides of (mean * values + bias)))
///
/// This is equivalent to the trained layer. query(x) . key(y) equals (x S + s) . y plus a term that
/// is the same for every neighbour, which the softmax ignores. And since the softmax sums to one,
/// the value projection can be applied after the averaging. S and s include the factor
/// 1 / sqrt(width), and also log2(e) so that the softmax can use powers of two.
///
/// Everything is padded with zeros to `in` and `out`. Each side's `values` directly follow its
/// `scores`, and `skip` follows the second side's `values`.
struct FoldedLayer {
  static constexpr int kRowPadding = 4;  ///< Spreads the rows of S over shared memory's banks.

  int in;
  int out;
  int width;                                ///< `out` without the padding.
  std::array<std::int64_t, kSides> scores;  ///< [in + 1, in + kRowPadding]: S, then s.
  std::array<std::int64_t, kSides> values;  ///< [in + 1, out]; the last row is a bias.
  std::int64_t skip;                        ///< [in, out]: the sum of both sides' skip matrices.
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

/// Folds the network. This depends only on the weights, and the products are computed in float64.
FoldedNetwork fold(const GraphNetwork& network);

}  // namespace bench::kernels
