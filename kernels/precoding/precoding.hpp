// The OLP-GNN precoding pipeline. A channel G is a complex matrix [aps, ues], for the access points
// and the users (user equipment). Node k * aps + m of the graph stands for G[m, k].
//
// Preprocessing computes the pseudo-inverse P = conj(G) * transpose(inverse(G^H G)) in float64,
// where G^H G is the Gram matrix. A node's four features are log2 |G|, arg G, log2(|P| + 1) and arg
// P, normalised. Inference runs the graph transformer of graph_network.hpp, which gives six outputs
// per node. Postprocessing denormalises those, reads them as the log2 magnitudes and the phases of
// three complex numbers, and stores their sum, less `kDeltaOffset`, in `delta`.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kernels/common/portable.hpp"

namespace bench::kernels {

inline constexpr int kNodeFeatures = 4;
inline constexpr int kNodeOutputs = 6;
inline constexpr float kLayerNormEpsilon = 1e-5F;
inline constexpr float kDeltaOffset = 1e-20F;

/// Has the same layout as `std::complex`, which device code cannot use.
template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T re;
  T im;
};

using ComplexDouble = Complex<double>;

BENCH_PORTABLE inline ComplexDouble widen(Complex<float> z) { return {z.re, z.im}; }
BENCH_PORTABLE inline Complex<float> narrow(ComplexDouble z) {
  return {static_cast<float>(z.re), static_cast<float>(z.im)};
}
BENCH_PORTABLE inline ComplexDouble conjugate(ComplexDouble z) { return {z.re, -z.im}; }
BENCH_PORTABLE inline ComplexDouble scale(ComplexDouble z, double factor) {
  return {z.re * factor, z.im * factor};
}

/// sum + a * b
BENCH_PORTABLE inline ComplexDouble multiply_add(ComplexDouble a, ComplexDouble b,
                                                 ComplexDouble sum) {
  return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

struct Normalisation {
  float x_mean[kNodeFeatures];
  float x_std[kNodeFeatures];
  float y_mean[kNodeOutputs];
  float y_std[kNodeOutputs];
};

struct CellSizes {
  std::int64_t channels;  ///< In one run.
  std::int64_t aps;
  std::int64_t ues;

  [[nodiscard]] BENCH_PORTABLE std::int64_t nodes() const { return aps * ues; }
  [[nodiscard]] BENCH_PORTABLE std::int64_t all_nodes() const { return channels * nodes(); }
};

/// One run's arrays.
struct Precoding : CellSizes {
  const Complex<float>* g;  ///< [channels, aps, ues]
  float* features;          ///< [channels, nodes, 4]
  float* output;            ///< [channels, nodes, 6]
  Complex<float>* delta;    ///< [channels, aps, ues]
  Normalisation normalisation;

  /// Returns a view of `count` channels of these arrays, starting at channel `first`.
  [[nodiscard]] BENCH_PORTABLE Precoding from_channel(std::int64_t first,
                                                      std::int64_t count) const {
    const std::int64_t before = first * nodes();
    return {{count, aps, ues},
            g + before,
            features + before * kNodeFeatures,
            output + before * kNodeOutputs,
            delta + before,
            normalisation};
  }

  /// Returns the index in `g` and `delta` of a node's entry. `node` counts across all the channels.
  [[nodiscard]] BENCH_PORTABLE std::int64_t entry_of(std::int64_t node) const {
    const std::int64_t within = node % nodes();
    return node - within + within % aps * ues + within / aps;
  }
};

using PrecodingStage = std::function<void(const Precoding&)>;

/// An implementation of each stage. The `inferences` are alternatives that compute the same thing.
struct PrecodingPlan {
  std::string name;
  PrecodingStage preprocess;
  std::vector<PrecodingStage> inferences;
  PrecodingStage postprocess;
};

/// The sweep operator. Sweeping a Hermitian matrix on each pivot in turn leaves minus its inverse.
/// This returns entry [i, j] after the sweep on pivot p, given the entries [i, j], [i, p] and
/// [p, j] and the reciprocal of [p, p] from before that sweep.
BENCH_PORTABLE inline ComplexDouble swept(ComplexDouble ij, ComplexDouble ip, ComplexDouble pj,
                                          double reciprocal, bool i_is_p, bool j_is_p) {
  if (i_is_p && j_is_p) return {-reciprocal, 0};
  if (i_is_p || j_is_p) return scale(ij, reciprocal);
  return multiply_add(scale(ip, -reciprocal), pj, ij);
}

/// A node's entry of the pseudo-inverse, from its access point's `gains` and its user's `row` of
/// the swept Gram matrix.
BENCH_PORTABLE inline ComplexDouble pseudo_inverse_of(const Complex<float>* gains,
                                                      const ComplexDouble* row, int ues) {
  ComplexDouble sum{0, 0};
  for (int j = 0; j < ues; ++j) sum = multiply_add(conjugate(widen(gains[j])), row[j], sum);
  return scale(sum, -1);
}

/// The same from all the swept Gram matrices [channels, ues, ues].
BENCH_PORTABLE inline ComplexDouble pseudo_inverse_at(const Precoding& run,
                                                      const ComplexDouble* swept_grams,
                                                      std::int64_t node) {
  return pseudo_inverse_of(run.g + (node / run.nodes() * run.aps + node % run.aps) * run.ues,
                           swept_grams + node / run.aps * run.ues, static_cast<int>(run.ues));
}

/// Stores the two features that come from a node's gain or, if `of_inverse`, from its entry of the
/// pseudo-inverse.
BENCH_PORTABLE inline void store_feature_pair(const Precoding& run, std::int64_t node,
                                              bool of_inverse, Complex<float> z) {
  const float raw[] = {log2f(hypotf(z.re, z.im) + (of_inverse ? 1.0F : 0.0F)), atan2f(z.im, z.re)};
  const Normalisation& by = run.normalisation;
  for (int f = 0; f < 2; ++f) {
    run.features[node * kNodeFeatures + (of_inverse ? 2 + f : f)] =
        (raw[f] - (of_inverse ? by.x_mean[2 + f] : by.x_mean[f])) /
        (of_inverse ? by.x_std[2 + f] : by.x_std[f]);
  }
}

BENCH_PORTABLE inline void store_features(const Precoding& run, std::int64_t node,
                                          ComplexDouble inverse) {
  store_feature_pair(run, node, false, run.g[run.entry_of(node)]);
  store_feature_pair(run, node, true, narrow(inverse));
}

/// One of the three complex numbers whose sum is a node's entry of `delta`, from the network's
/// outputs `2 * term` and `2 * term + 1`.
BENCH_PORTABLE inline Complex<float> delta_term(const Normalisation& by, int term, float first,
                                                float second) {
  const float magnitude = exp2f(first * by.y_std[2 * term] + by.y_mean[2 * term]);
  const float phase = second * by.y_std[2 * term + 1] + by.y_mean[2 * term + 1];
  return {magnitude * cosf(phase), magnitude * sinf(phase)};
}

BENCH_PORTABLE inline void store_delta(const Precoding& run, std::int64_t node) {
  const float* outputs = run.output + node * kNodeOutputs;
  Complex<float> sum{-kDeltaOffset, 0};
  for (int i = 0; i < kNodeOutputs; i += 2) {
    const Complex<float> term = delta_term(run.normalisation, i / 2, outputs[i], outputs[i + 1]);
    sum = {sum.re + term.re, sum.im + term.im};
  }
  run.delta[run.entry_of(node)] = sum;
}

}  // namespace bench::kernels
