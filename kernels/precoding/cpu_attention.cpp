// Runs the graph transformer for one channel on the CPU; `FoldedLayer` in graph_network.hpp gives
// the maths. The FMA rate bounds the speed.
//
// A tile holds one user's nodes at as many access points as a SIMD vector has lanes, stored as one
// vector for each feature. The tiles are ordered [block of access points][user]. Every step is then
// a small matrix product, in which vectors are multiplied either by broadcast scalars (the weights,
// and the nodes of the same user) or by other vectors (the nodes at the same access points). Each
// lane is one node, so the softmax and the LayerNorm need no operations across lanes.
#include <algorithm>
#include <numbers>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/common/cpu_subnormals.hpp"
#include "kernels/precoding/cpu.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/precoding/cpu_attention.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#ifndef BENCH_GRAPH_TILES
#define BENCH_GRAPH_TILES

namespace bench::kernels::cpu {
namespace {

constexpr std::int64_t kMostLanes = 16;

// One thread's part of the work of one layer.
struct LayerShare {
  const FoldedLayer& layer;
  const float* weights;
  const float* from;
  float* to;
  float* own;  // Scratch space for a query, a weighted mean of neighbours, and the scores.
  std::int64_t widest;
  Range tiles;
};

}  // namespace
}  // namespace bench::kernels::cpu
#endif

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kMostLanes>;
constexpr std::int64_t kLanes = hn::MaxLanes(Floats());

// A strided matrix, whose entry [i, o] is at `data + i * per_in + o * per_out`. An entry is a
// vector if `kVectors`, and otherwise a scalar.
template <bool kVectors>
struct Factors {
  const float* data;
  std::int64_t per_in;
  std::int64_t per_out;
};

template <int kOuts, bool kVectors>
HWY_INLINE void mix_some(const float* in, std::int64_t ins, Factors<kVectors> factors, float* out,
                         bool add) {
  const Floats d;
  hn::Vec<Floats> sums[kOuts];
#pragma GCC unroll 8
  for (int o = 0; o < kOuts; ++o) sums[o] = add ? hn::Load(d, out + o * kLanes) : hn::Zero(d);
  for (std::int64_t i = 0; i < ins; ++i, factors.data += factors.per_in) {
    const auto x = hn::Load(d, in + i * kLanes);
#pragma GCC unroll 8
    for (int o = 0; o < kOuts; ++o) {
      const float* factor = factors.data + o * factors.per_out;
      sums[o] = hn::MulAdd(x, kVectors ? hn::Load(d, factor) : hn::Set(d, *factor), sums[o]);
    }
  }
#pragma GCC unroll 8
  for (int o = 0; o < kOuts; ++o) hn::Store(sums[o], d, out + o * kLanes);
}

// Computes the sum over i of in[i] * factors[i, o], where `in` and `out` are arrays of vectors. The
// sum is added to out[o] if `add`, and otherwise replaces it.
template <bool kVectors>
HWY_INLINE void mix(const float* in, std::int64_t ins, Factors<kVectors> factors, float* out,
                    std::int64_t outs, bool add) {
  for (; outs >= 8; outs -= 8, out += 8 * kLanes, factors.data += 8 * factors.per_out) {
    mix_some<8>(in, ins, factors, out, add);
  }
  for (; outs >= 4; outs -= 4, out += 4 * kLanes, factors.data += 4 * factors.per_out) {
    mix_some<4>(in, ins, factors, out, add);
  }
  for (; outs > 0; --outs, out += kLanes, factors.data += factors.per_out) {
    mix_some<1>(in, ins, factors, out, add);
  }
}

// Computes in * matrix, plus a bias if `biased`. The bias is the row that follows the matrix. The
// result is added to `out` if `add`, and otherwise replaces it.
HWY_NOINLINE void apply(const float* in, std::int64_t ins, const float* matrix, std::int64_t stride,
                        float* out, std::int64_t outs, bool add, bool biased) {
  const Floats d;
  for (std::int64_t o = 0; biased && o < outs; ++o) {
    const auto bias = hn::Set(d, matrix[ins * stride + o]);
    hn::Store(add ? hn::Add(bias, hn::Load(d, out + o * kLanes)) : bias, d, out + o * kLanes);
  }
  mix<false>(in, ins, {matrix, stride, 1}, out, outs, add || biased);
}

constexpr float kExcluded = -1e30F;

// Returns 2^x for x from -100 to 0, accurate to 2e-7. It takes half the instructions of Highway's
// Exp, because this range has no special cases.
HWY_INLINE hn::Vec<Floats> power_of_two(hn::Vec<Floats> x) {
  constexpr int kDegree = 6;
  const Floats d;
  const hn::RebindToUnsigned<Floats> bits;
  const auto rounder = hn::Set(d, 0x1.8p23F);  // Adding it puts round(x) in the lowest bits.
  const auto rounded = hn::Add(x, rounder);
  const auto fraction = hn::Sub(x, hn::Sub(rounded, rounder));
  float terms[kDegree + 1] = {1};
#pragma GCC unroll 6
  for (int n = 1; n <= kDegree; ++n) terms[n] = terms[n - 1] * std::numbers::ln2_v<float> / n;
  auto sum = hn::Set(d, terms[kDegree]);
#pragma GCC unroll 6
  for (int n = kDegree - 1; n >= 0; --n) sum = hn::MulAdd(sum, fraction, hn::Set(d, terms[n]));
  return hn::BitCast(
      d, hn::Add(hn::BitCast(bits, sum), hn::ShiftLeft<23>(hn::BitCast(bits, rounded))));
}

// Turns scores into the numerators of their softmax, and returns the denominator.
HWY_INLINE hn::Vec<Floats> weigh(float* scores, std::int64_t count) {
  const Floats d;
  float* const end = scores + count * kLanes;
  auto highest = hn::Load(d, end - kLanes);
  for (float* at = scores; at + kLanes < end; at += 2 * kLanes) {
    highest = hn::Max(highest, hn::Max(hn::Load(d, at), hn::Load(d, at + kLanes)));
  }
  auto total = hn::Zero(d);
  for (float* at = scores; at < end; at += kLanes) {
    const auto weight = power_of_two(hn::Max(hn::Sub(hn::Load(d, at), highest), hn::Set(d, -100)));
    total = hn::Add(total, weight);
    hn::Store(weight, d, at);
  }
  return total;
}

HWY_INLINE void divide(float* vectors, std::int64_t count, hn::Vec<Floats> divisor) {
  const Floats d;
  const auto factor = hn::Div(hn::Set(d, 1), divisor);
  for (float* at = vectors; at < vectors + count * kLanes; at += kLanes)
    hn::Store(hn::Mul(hn::Load(d, at), factor), d, at);
}

void attend_same_user(const CellSizes& size, const float* tiles, std::int64_t tile,
                      std::int64_t width, const float* query, float* scores, float* mixture) {
  const Range aps{0, size.aps};
  const float* first = tiles + tile % size.ues * width * kLanes;
  const std::int64_t per_block = size.ues * width * kLanes;
  for (std::int64_t b = 0; b < aps.pieces(kLanes); ++b) {
    mix<false>(query, width, {first + b * per_block, kLanes, 1}, scores + b * kLanes * kLanes,
               kLanes, false);
  }
  float* own = scores + tile / size.ues * kLanes * kLanes;
  for (std::int64_t lane = 0; lane < kLanes; ++lane) own[lane * kLanes + lane] = kExcluded;
  const auto total = weigh(scores, size.aps);
  for (std::int64_t b = 0; b < aps.pieces(kLanes); ++b) {
    mix<false>(scores + b * kLanes * kLanes, aps.piece(kLanes, b).length(),
               {first + b * per_block, 1, kLanes}, mixture, width, b > 0);
  }
  divide(mixture, width, total);
}

void attend_same_ap(const CellSizes& size, const float* tiles, std::int64_t tile,
                    std::int64_t width, const float* query, float* scores, float* mixture) {
  const float* first = tiles + (tile - tile % size.ues) * width * kLanes;
  mix<true>(query, width, {first, kLanes, width * kLanes}, scores, size.ues, false);
  std::fill_n(scores + tile % size.ues * kLanes, kLanes, kExcluded);
  const auto total = weigh(scores, size.ues);
  mix<true>(scores, size.ues, {first, width * kLanes, kLanes}, mixture, width, false);
  divide(mixture, width, total);
}

// Applies the ReLU and then the LayerNorm, in place. The padding beyond `width` stays zero.
void normalise(float* x, int width, const float* gain, const float* shift) {
  const Floats d;
  const auto share = hn::Set(d, 1 / static_cast<float>(width));
  auto mean = hn::Zero(d);
  for (int i = 0; i < width; ++i)
    mean = hn::Add(mean, hn::ZeroIfNegative(hn::Load(d, x + i * kLanes)));
  mean = hn::Mul(mean, share);
  auto squares = hn::Zero(d);
  for (int i = 0; i < width; ++i) {
    const auto centred = hn::Sub(hn::ZeroIfNegative(hn::Load(d, x + i * kLanes)), mean);
    squares = hn::MulAdd(centred, centred, squares);
    hn::Store(centred, d, x + i * kLanes);
  }
  const auto factor =
      hn::Div(hn::Set(d, 1), hn::Sqrt(hn::MulAdd(squares, share, hn::Set(d, kLayerNormEpsilon))));
  for (int i = 0; i < width; ++i) {
    const auto unit = hn::Mul(hn::Load(d, x + i * kLanes), factor);
    hn::Store(hn::MulAdd(unit, hn::Set(d, gain[i]), hn::Set(d, shift[i])), d, x + i * kLanes);
  }
}

}  // namespace

std::int64_t tile_count(const CellSizes& size) { return ceil_div(size.aps, kLanes) * size.ues; }

void gather_features(const Precoding& channel, Range tiles, float* to) {
  for (std::int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
    const Range aps = Range{0, channel.aps}.piece(kLanes, tile / channel.ues);
    const float* from =
        channel.features + (tile % channel.ues * channel.aps + aps.begin) * kNodeFeatures;
    for (std::int64_t f = 0; f < kNodeFeatures; ++f) {
      for (std::int64_t lane = 0; lane < kLanes; ++lane) {
        to[(tile * kNodeFeatures + f) * kLanes + lane] =
            lane < aps.length() ? from[lane * kNodeFeatures + f] : 0;
      }
    }
  }
}

void apply_layer(const CellSizes& size, const LayerShare& share) {
  const FoldedLayer& layer = share.layer;
  float* query = share.own;
  float* mixture = query + share.widest * kLanes;
  float* scores = mixture + share.widest * kLanes;
  for (std::int64_t tile = share.tiles.begin; tile < share.tiles.end; ++tile) {
    const float* x = share.from + tile * layer.in * kLanes;
    float* y = share.to + tile * layer.out * kLanes;
    apply(x, layer.in, share.weights + layer.skip, layer.out, y, layer.out, false, false);
    for (const Side side : {kSameUser, kSameAp}) {
      apply(x, layer.in, share.weights + layer.scores[side], layer.in + FoldedLayer::kRowPadding,
            query, layer.in, false, true);
      (side == kSameUser ? attend_same_user : attend_same_ap)(size, share.from, tile, layer.in,
                                                              query, scores, mixture);
      apply(mixture, layer.in, share.weights + layer.values[side], layer.out, y, layer.out, true,
            true);
    }
    normalise(y, layer.width, share.weights + layer.gain, share.weights + layer.shift);
  }
}

void apply_head(const Precoding& channel, const LayerShare& last, const float* head) {
  constexpr int kColumns = FoldedNetwork::kHeadColumns;
  for (std::int64_t tile = last.tiles.begin; tile < last.tiles.end; ++tile) {
    apply(last.to + tile * last.layer.out * kLanes, last.layer.out, head, kColumns, last.own,
          kColumns, false, true);
    const Range aps = Range{0, channel.aps}.piece(kLanes, tile / channel.ues);
    float* to = channel.output + (tile % channel.ues * channel.aps + aps.begin) * kNodeOutputs;
    for (std::int64_t lane = 0; lane < aps.length(); ++lane) {
      for (int o = 0; o < kNodeOutputs; ++o)
        to[lane * kNodeOutputs + o] = last.own[o * kLanes + lane];
    }
  }
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(tile_count);
HWY_EXPORT(gather_features);
HWY_EXPORT(apply_layer);
HWY_EXPORT(apply_head);

namespace {

std::int64_t layer_floats(CellSizes size, int widest) {
  return round_up(size.aps, kMostLanes) * size.ues * widest;
}

std::int64_t thread_floats(CellSizes size, int widest) {
  return (2 * widest + round_up(size.aps, kMostLanes)) * kMostLanes;
}

}  // namespace

std::int64_t inference_floats(CellSizes size, int widest, int threads) {
  return 2 * layer_floats(size, widest) + threads * thread_floats(size, widest);
}

void infer_channel(const GraphInference& network, const Precoding& channel, float* workspace,
                   int threads) {
  const std::int64_t tiles = HWY_DYNAMIC_DISPATCH(tile_count)(channel);
  // Use the fewest threads that give the same maximum number of tiles per thread. More threads
  // would only make the barriers slower.
  const int parts = static_cast<int>(ceil_div(tiles, ceil_div(tiles, threads)));
  float* from = workspace;
  float* to = from + layer_floats(channel, network.widest);
  float* const own = to + layer_floats(channel, network.widest);
  HWY_DYNAMIC_DISPATCH(gather_features)(channel, {0, tiles}, from);
  for (const FoldedLayer& layer : network.layers) {
    parallel(parts, [&](int part) {
      const FlushSubnormals flush;
      const LayerShare mine{layer,
                            network.weights,
                            from,
                            to,
                            own + part * thread_floats(channel, network.widest),
                            network.widest,
                            share(tiles, 1, part, parts)};
      HWY_DYNAMIC_DISPATCH(apply_layer)(channel, mine);
      if (&layer != &network.layers.back()) return;
      HWY_DYNAMIC_DISPATCH(apply_head)(channel, mine, network.weights + network.head);
    });
    std::swap(from, to);
  }
}

}  // namespace bench::kernels::cpu
#endif
