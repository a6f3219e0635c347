// The baseline pipeline, written as a graph framework would run it: one pass over memory for each
// operation, with attention over explicit lists of edges. precoding.hpp gives the maths, and
// `PlainPrecoding` the layout. Every intermediate result goes through memory, and on a GPU every
// pass is a launch.
//
// `each(count, body)` is a parallel loop on either device, which calls `body(i)` for every i below
// `count`.
#pragma once

#include <array>
#include <utility>

#include "kernels/precoding/graph_network.hpp"
#include "kernels/precoding/precoding.hpp"

namespace bench::kernels {

/// The edges of one channel's graph, sorted by target. Every node is the target of `degree` edges.
struct EdgeList {
  const std::int32_t* sources;
  const std::int32_t* targets;
  std::int64_t degree;
};

/// What the baseline keeps on the device.
struct PlainPrecoding {
  std::vector<GraphLayer> layers;
  Linear head;
  const float* weights;
  std::array<EdgeList, kSides> edges;
  ComplexDouble* grams;            ///< [2, channels, ues, ues]
  ComplexDouble* pseudo_inverses;  ///< [channels, nodes]
  float* node_values;              ///< [kPlainNodeArrays, channels, nodes, widest]
  float* edge_values;              ///< [channels, nodes, aps]
  std::int64_t widest;
};

inline constexpr int kPlainNodeArrays = 6;

/// Applies the sweep operator (see `swept`) to the matrices in the first half of `grams`
/// [2, channels, ues, ues]. The halves are used alternately, and the one that holds the result is
/// returned.
template <class Each>
ComplexDouble* sweep_plainly(CellSizes size, ComplexDouble* grams, const Each& each) {
  const std::int64_t k = size.ues;
  ComplexDouble* from = grams;
  ComplexDouble* to = grams + size.channels * k * k;
  for (std::int64_t p = 0; p < k; ++p, std::swap(from, to)) {
    each(size.channels * k * k, [=] BENCH_PORTABLE(std::int64_t at) {
      const ComplexDouble* a = from + at / (k * k) * (k * k);
      const std::int64_t i = at / k % k;
      const std::int64_t j = at % k;
      to[at] = swept(from[at], a[i * k + p], a[p * k + j], 1 / a[p * k + p].re, i == p, j == p);
    });
  }
  return from;
}

template <class Each>
void preprocess_plainly(Precoding run, ComplexDouble* grams, ComplexDouble* pseudo_inverses,
                        const Each& each) {
  const std::int64_t k = run.ues;
  each(run.channels * k * k, [=] BENCH_PORTABLE(std::int64_t at) {
    const Complex<float>* row = run.g + at / (k * k) * run.nodes();
    ComplexDouble sum{0, 0};
    for (std::int64_t m = 0; m < run.aps; ++m, row += k) {
      sum = multiply_add(conjugate(widen(row[at / k % k])), widen(row[at % k]), sum);
    }
    grams[at] = sum;
  });
  const ComplexDouble* swept_grams = sweep_plainly(run, grams, each);
  each(run.all_nodes(), [=] BENCH_PORTABLE(std::int64_t node) {
    pseudo_inverses[node] = pseudo_inverse_at(run, swept_grams, node);
  });
  each(run.all_nodes(),
       [=] BENCH_PORTABLE(std::int64_t node) { store_features(run, node, pseudo_inverses[node]); });
}

template <class Each>
void apply_plainly(Linear linear, const float* weights, std::int64_t nodes, const float* x,
                   float* y, const Each& each) {
  each(nodes * linear.out, [=] BENCH_PORTABLE(std::int64_t at) {
    const float* from = x + at / linear.out * linear.in;
    const float* row = weights + linear.weight + at % linear.out * linear.in;
    float sum = weights[linear.bias + at % linear.out];
    for (int i = 0; i < linear.in; ++i) sum += from[i] * row[i];
    y[at] = sum;
  });
}

/// Computes each edge's attention weight, a softmax over the edges of its target, into `shares`.
template <class Each>
void weigh_edges(CellSizes size, EdgeList edges, int width, const float* queries, const float* keys,
                 float* shares, const Each& each) {
  const std::int64_t count = size.nodes() * edges.degree;
  const float factor = 1 / std::sqrt(static_cast<float>(width));
  each(size.channels * count, [=] BENCH_PORTABLE(std::int64_t at) {
    const std::int64_t first = at / count * size.nodes();
    const float* query = queries + (first + edges.targets[at % count]) * width;
    const float* key = keys + (first + edges.sources[at % count]) * width;
    float sum = 0;
    for (int i = 0; i < width; ++i) sum += query[i] * key[i];
    shares[at] = sum * factor;
  });
  each(size.all_nodes(), [=] BENCH_PORTABLE(std::int64_t node) {
    float* own = shares + node * edges.degree;
    float highest = own[0];
    for (std::int64_t e = 1; e < edges.degree; ++e) highest = own[e] > highest ? own[e] : highest;
    float total = 0;
    for (std::int64_t e = 0; e < edges.degree; ++e) total += own[e] = expf(own[e] - highest);
    for (std::int64_t e = 0; e < edges.degree; ++e) own[e] /= total;
  });
}

/// Adds the value at each edge's source, times the edge's attention weight, to its target's sum.
template <class Each>
void send_messages(CellSizes size, EdgeList edges, int width, const float* values,
                   const float* shares, float* sums, const Each& each) {
  each(size.all_nodes() * width, [=] BENCH_PORTABLE(std::int64_t at) {
    const std::int64_t node = at / width;
    const std::int64_t within = node % size.nodes();
    const float* column = values + (node - within) * width + at % width;
    float sum = 0;
    for (std::int64_t e = 0; e < edges.degree; ++e) {
      const std::int64_t source = edges.sources[within * edges.degree + e];
      sum += shares[node * edges.degree + e] * column[source * width];
    }
    sums[at] += sum;
  });
}

template <class Each>
void normalise_plainly(std::int64_t nodes, int width, const float* gain, const float* shift,
                       const float* from, float* to, const Each& each) {
  each(nodes, [=] BENCH_PORTABLE(std::int64_t node) {
    const float* x = from + node * width;
    float mean = 0;
    for (int i = 0; i < width; ++i) mean += x[i];
    mean /= static_cast<float>(width);
    float squares = 0;
    for (int i = 0; i < width; ++i) squares += (x[i] - mean) * (x[i] - mean);
    const float factor = 1 / sqrtf(squares / static_cast<float>(width) + kLayerNormEpsilon);
    for (int i = 0; i < width; ++i) {
      to[node * width + i] = (x[i] - mean) * factor * gain[i] + shift[i];
    }
  });
}

template <class Each>
void infer_plainly(const Precoding& run, const PlainPrecoding& plain, const Each& each) {
  const std::int64_t nodes = run.all_nodes();
  const auto array = [&](int i) { return plain.node_values + i * nodes * plain.widest; };
  float* const sums[kSides] = {array(0), array(1)};
  const float* x = run.features;
  for (const GraphLayer& layer : plain.layers) {
    const int width = layer.out();
    for (const Side side : {kSameUser, kSameAp}) {
      const AttentionBlock& block = layer.blocks[side];
      apply_plainly(block.skip, plain.weights, nodes, x, sums[side], each);
      apply_plainly(block.value, plain.weights, nodes, x, array(2), each);
      apply_plainly(block.query, plain.weights, nodes, x, array(3), each);
      apply_plainly(block.key, plain.weights, nodes, x, array(4), each);
      weigh_edges(run, plain.edges[side], width, array(3), array(4), plain.edge_values, each);
      send_messages(run, plain.edges[side], width, array(2), plain.edge_values, sums[side], each);
    }
    float* total = sums[kSameUser];
    const float* other = sums[kSameAp];
    each(nodes * width, [=] BENCH_PORTABLE(std::int64_t at) { total[at] += other[at]; });
    each(nodes * width,
         [=] BENCH_PORTABLE(std::int64_t at) { total[at] = total[at] < 0 ? 0 : total[at]; });
    normalise_plainly(nodes, width, plain.weights + layer.gain, plain.weights + layer.shift, total,
                      array(5), each);
    x = array(5);
  }
  apply_plainly(plain.head, plain.weights, nodes, x, run.output, each);
}

template <class Each>
void postprocess_plainly(Precoding run, const Each& each) {
  each(run.all_nodes(), [=] BENCH_PORTABLE(std::int64_t node) { store_delta(run, node); });
}

template <class Each>
PrecodingPlan plain_precoding_plan(const PlainPrecoding& plain, Each each) {
  return {"edge lists",
          [=](const Precoding& run) {
            preprocess_plainly(run, plain.grams, plain.pseudo_inverses, each);
          },
          {[=](const Precoding& run) { infer_plainly(run, plain, each); }},
          [=](const Precoding& run) { postprocess_plainly(run, each); }};
}

}  // namespace bench::kernels
