#include "workloads/precoding/reference.hpp"

#include <algorithm>
#include <numbers>

#include "workloads/precoding/algebra.hpp"

namespace bench::workloads {
namespace {

using kernels::kNodeFeatures;
using kernels::kNodeOutputs;
using kernels::Normalisation;

// How near to ±π rounding may take a phase to the other side.
constexpr double kPhaseRounding = 1e-4;

// An entry of the pseudo-inverse this small beside its column is rounding alone, and has no phase.
constexpr double kNegligibleShare = 1e-10;

// One channel's rows of an output [n, nodes, columns], of either precision.
RealMatrix rows_of(const Array& array, std::int64_t channel) {
  RealMatrix rows(array.shape()[1], array.shape()[2]);
  if (array.dtype() == DType::float64) {
    std::copy_n(array.data<double>() + channel * rows.size(), rows.size(), rows.data());
  } else {
    std::copy_n(array.data<float>() + channel * rows.size(), rows.size(), rows.data());
  }
  return rows;
}

template <class Matrix>
void store_at(const Matrix& values, std::int64_t channel, typename Matrix::Scalar* array) {
  std::copy_n(values.data(), values.size(), array + channel * values.size());
}

// Where rounding decides a phase, it follows the one in `found`, if that is given.
RealMatrix features_of(const ComplexMatrix& g, const ComplexMatrix& inverse,
                       const Normalisation& normalisation, const RealMatrix* found = nullptr) {
  constexpr double kPi = std::numbers::pi;
  RealMatrix features(g.size(), kNodeFeatures);
  const Eigen::RowVectorXd negligible = kNegligibleShare * inverse.colwise().norm();
  for (std::int64_t node = 0; node < g.size(); ++node) {
    const std::complex<double> gain = g(node % g.rows(), node / g.rows());
    const std::complex<double> p = inverse(node % g.rows(), node / g.rows());
    std::array raw{std::log2(std::abs(gain)), std::arg(gain), std::log2(std::abs(p) + 1),
                   std::arg(p)};
    for (int f = 0; f < kNodeFeatures; ++f) {
      const double mean = normalisation.x_mean[f];
      const double deviation = normalisation.x_std[f];
      if (found != nullptr && f % 2 == 1 && std::abs(raw[f]) > kPi - kPhaseRounding &&
          raw[f] * ((*found)(node, f) * deviation + mean) < 0) {
        raw[f] -= std::copysign(2 * kPi, raw[f]);
      }
      features(node, f) = (raw[f] - mean) / deviation;
    }
    if (found != nullptr && std::abs(p) < negligible[node / g.rows()])
      features(node, 3) = (*found)(node, 3);
  }
  return features;
}

class Transformer {
 public:
  Transformer(const kernels::GraphNetwork& network, std::int64_t aps)
      : network_(network), aps_(aps) {}

  [[nodiscard]] RealMatrix infer(RealMatrix x) const {
    for (const kernels::GraphLayer& layer : network_.layers) {
      x = (attend(layer, kernels::kSameUser, x) + attend(layer, kernels::kSameAp, x)).cwiseMax(0);
      const RealMatrix gain = values(layer.gain, 1, layer.out());
      const RealMatrix shift = values(layer.shift, 1, layer.out());
      for (auto row : x.rowwise()) {
        row.array() -= row.mean();
        row /= std::sqrt(row.squaredNorm() / layer.out() + kernels::kLayerNormEpsilon);
        row = row.cwiseProduct(gain) + shift;
      }
    }
    return apply(network_.head, x);
  }

 private:
  static RealMatrix times(const RealMatrix& a, const RealMatrix& b) { return a * b; }

  [[nodiscard]] RealMatrix values(std::int64_t offset, int rows, int columns) const {
    RealMatrix matrix(rows, columns);
    std::copy_n(&network_.values[offset], matrix.size(), matrix.data());
    return matrix;
  }

  [[nodiscard]] RealMatrix apply(const kernels::Linear& linear, const RealMatrix& x) const {
    RealMatrix y = times(x, values(linear.weight, linear.out, linear.in).transpose());
    y.rowwise() += values(linear.bias, 1, linear.out).row(0);
    return y;
  }

  [[nodiscard]] RealMatrix attend(const kernels::GraphLayer& layer, kernels::Side side,
                                  const RealMatrix& x) const {
    const kernels::AttentionBlock& block = layer.blocks[side];
    const RealMatrix value = apply(block.value, x);
    const RealMatrix query = apply(block.query, x) / std::sqrt(layer.out());
    const RealMatrix key = apply(block.key, x);
    RealMatrix y = apply(block.skip, x);
    const std::int64_t ues = x.rows() / aps_;
    const bool same_user = side == kernels::kSameUser;
    for (std::int64_t clique = 0; clique < (same_user ? ues : aps_); ++clique) {
      const auto nodes = Eigen::seqN(same_user ? clique * aps_ : clique, same_user ? aps_ : ues,
                                     same_user ? 1 : aps_);
      const RealMatrix keys = key(nodes, Eigen::indexing::all);
      RealMatrix shares = times(query(nodes, Eigen::indexing::all), keys.transpose());
      shares.diagonal().setConstant(-INFINITY);
      for (auto row : shares.rowwise()) {
        row = (row.array() - row.maxCoeff()).exp();
        row /= row.sum();
      }
      y(nodes, Eigen::indexing::all) += times(shares, value(nodes, Eigen::indexing::all));
    }
    return y;
  }

  const kernels::GraphNetwork& network_;
  std::int64_t aps_;
};

ComplexMatrix delta_of(const PrecoderTerms& terms) {
  return (terms[0] + terms[1] + terms[2]).array() - static_cast<double>(kernels::kDeltaOffset);
}

std::span<const double> values_of(const ComplexMatrix& matrix) {
  return {reinterpret_cast<const double*>(matrix.data()),
          static_cast<std::size_t>(2 * matrix.size())};
}

template <class Matrix>
std::span<const double> values_of(const Matrix& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.size())};
}

void report_lowest(const std::string& prefix, std::vector<double> lowest_db, Derivation& run) {
  if (!std::all_of(lowest_db.begin(), lowest_db.end(), [](double x) { return std::isfinite(x); }))
    return;
  std::sort(lowest_db.begin(), lowest_db.end());
  const std::size_t count = lowest_db.size();
  run.metric(prefix + "min_sinr_db", lowest_db.front());
  run.metric(prefix + "median_min_sinr_db",
             (lowest_db[(count - 1) / 2] + lowest_db[count / 2]) / 2);
}

}  // namespace

Kernel reference_precoding(PrecodingWeights weights, std::int64_t batch, Context& context) {
  return [weights = std::move(weights), batch, &channels = context.host("G"),
          features = context.output<double>("features"),
          output = context.output<double>("network_output"),
          delta = context.output<std::complex<double>>("delta")](Call& call) {
    const std::int64_t aps = channels.shape()[1];
    const std::int64_t first = call.index() * batch;
    std::vector<RealMatrix> nodes(batch);
    call.stage("preprocess");
    for (std::int64_t i = 0; i < batch; ++i) {
      const ComplexMatrix g = channel_at(channels, first + i);
      nodes[i] = features_of(g, pseudo_inverse(g), weights.normalisation);
      store_at(nodes[i], first + i, features);
    }
    call.stage("inference");
    for (std::int64_t i = 0; i < batch; ++i) {
      nodes[i] = Transformer(weights.network, aps).infer(nodes[i]);
      store_at(nodes[i], first + i, output);
    }
    call.stage("postprocess");
    for (std::int64_t i = 0; i < batch; ++i) {
      store_at(delta_of(precoder_terms(nodes[i], weights.normalisation, aps)), first + i, delta);
    }
  };
}

void derive_precoders(const Normalisation& normalisation, bool trained, Derivation& run) {
  const Array& channels = run.input("G");
  const Array& output = run.output("network_output");
  const std::int64_t count = run.derived("sinr_db").shape()[0];
  auto* precoders = run.derived("precoder").data<std::complex<double>>();
  auto* sinrs_db = run.derived("sinr_db").data<double>();
  std::vector<double> lowest_db(count);
  std::vector<double> zero_forcing_db(count);
#pragma omp parallel for if (count > 1)
  for (std::int64_t i = 0; i < count; ++i) {
    const ComplexMatrix g = channel_at(channels, i);
    const ComplexMatrix inverse = pseudo_inverse(g);
    const ComplexMatrix precoder =
        network_precoder(g, inverse, precoder_terms(rows_of(output, i), normalisation, g.rows()));
    const Eigen::VectorXd users_db = sinr_db(g, precoder);
    store_at(precoder, i, precoders);
    store_at(users_db, i, sinrs_db);
    lowest_db[i] = users_db.minCoeff();
    zero_forcing_db[i] = sinr_db(g, zero_forcing_precoder(inverse)).minCoeff();
  }
  if (!trained) return;
  report_lowest("", lowest_db, run);
  report_lowest("zero_forcing_", zero_forcing_db, run);
}

void verify_precoding(const PrecodingWeights& weights, std::int64_t distinct, Verifier& verifier) {
  const Array& channels = verifier.input("G");
#pragma omp parallel for ordered schedule(static, 1) if (distinct > 1)
  for (std::int64_t i = 0; i < distinct; ++i) {
    const ComplexMatrix g = channel_at(channels, i);
    const ComplexMatrix inverse = pseudo_inverse(g);
    const RealMatrix found = rows_of(verifier.output("features"), i);
    const RealMatrix features = features_of(g, inverse, weights.normalisation, &found);
    const RealMatrix output = Transformer(weights.network, g.rows()).infer(features);
    const PrecoderTerms terms = precoder_terms(output, weights.normalisation, g.rows());
    const ComplexMatrix delta = delta_of(terms);
    const ComplexMatrix precoder = network_precoder(g, inverse, terms);
    const Eigen::VectorXd users_db = sinr_db(g, precoder);
    const auto expect = [&](const char* name, std::span<const double> values) {
      for (std::int64_t copy = i; copy < verifier.output(name).shape()[0]; copy += distinct) {
        verifier.expect(name, copy * std::ssize(values), values);
      }
    };
#pragma omp ordered
    {
      expect("features", values_of(features));
      expect("network_output", values_of(output));
      expect("delta", values_of(delta));
      expect("precoder", values_of(precoder));
      expect("sinr_db", values_of(users_db));
    }
  }
}

}  // namespace bench::workloads
