#include "workloads/curvature/reference.hpp"

#include <omp.h>

#include <Eigen/Core>
#include <algorithm>
#include <numeric>

#include "kernels/common/integer.hpp"
#include "kernels/gemm/cpu.hpp"

namespace bench::workloads {
namespace {

using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using kernels::Connection;

constexpr std::int64_t kBlockRows = 64;

// A connection's part of a flat vector.
template <class Flat>
auto matrix_in(Flat& flat, const Connection& connection) {
  using Stored = std::conditional_t<std::is_const_v<Flat>, const Rows, Rows>;
  return Eigen::Map<Stored>(&flat[connection.offset], connection.in, connection.out);
}

template <class Flat>
auto bias_in(Flat& flat, const Connection& connection) {
  using Stored =
      std::conditional_t<std::is_const_v<Flat>, const Eigen::RowVectorXd, Eigen::RowVectorXd>;
  return Eigen::Map<Stored>(&flat[connection.bias()], connection.out);
}

// The matrices must be whole ones, with no gaps between their rows.
void add_product(const Eigen::Ref<const Rows>& a, const Eigen::Ref<const Rows>& b,
                 Eigen::Ref<Rows> sum) {
  kernels::cpu::add_product_in_float64(a.data(), b.data(), sum.data(), a.rows(), b.cols(),
                                       a.cols());
}

Rows product_of(const Eigen::Ref<const Rows>& a, const Eigen::Ref<const Rows>& b) {
  Rows product = Rows::Zero(a.rows(), b.cols());
  add_product(a, b, product);
  return product;
}

// a * b', for an a that has far fewer rows than b.
Rows product_with_transpose(const Rows& a, const Eigen::Ref<const Rows>& b) {
  return product_of(b, Rows(a.transpose())).transpose();
}

Rows slope(const Rows& y) { return y.array() * (1 - y.array()); }

}  // namespace

// Some rows of the batch, which are independent of the rest.
class ReferenceNetwork::Block {
 public:
  using Layers = std::vector<std::vector<Rows>>;  // [layer][step]

  void activate(const ReferenceNetwork& owner, const float* inputs, std::int64_t first_row) {
    const kernels::Network& network = owner.network_;
    const std::int64_t width = network.widths.front();
    first = first_row;
    activations.assign(network.widths.size(), std::vector<Rows>(network.steps));
    for (std::int64_t t = 0; t < network.steps; ++t) {
      Rows& x = activations[0][t] = Rows(std::min(kBlockRows, network.batch - first), width);
      for (std::int64_t row = 0; row < x.rows(); ++row) {
        std::copy_n(inputs + ((first + row) * network.steps + t) * width, width, &x(row, 0));
      }
      for (std::size_t layer = 1; layer <= network.last(); ++layer) {
        activations[layer][t] = 1 / (1 + (-drive(owner, owner.weights_, layer, t).array()).exp());
      }
    }
  }

  // J v is the last layer of the result.
  [[nodiscard]] Layers push_forward(const ReferenceNetwork& owner,
                                    const std::vector<double>& v) const {
    Layers changes(activations.size());
    for (std::size_t layer = 1; layer < activations.size(); ++layer) {
      for (std::int64_t t = 0; t < owner.network_.steps; ++t) {
        Rows change = drive(owner, v, layer, t);
        if (layer > 1)
          change += product_of(changes[layer - 1][t],
                               matrix_in(owner.weights_, owner.connections_.forward[layer]));
        if (owner.network_.recurs(layer) && t > 0) {
          change += product_of(changes[layer][t - 1],
                               matrix_in(owner.weights_, owner.connections_.recurrent[layer]));
        }
        changes[layer].emplace_back(change.cwiseProduct(slope(activations[layer][t])));
      }
    }
    return changes;
  }

  // Adds J' `errors` to `gradient`.
  void pull_back(const ReferenceNetwork& owner, std::vector<Rows> errors,
                 std::vector<double>& gradient) const {
    for (std::size_t layer = owner.network_.last(); layer > 0; --layer) {
      const Connection& into = owner.connections_.forward[layer];
      const Connection& loop = owner.connections_.recurrent[layer];
      for (std::int64_t t = owner.network_.steps - 1; t >= 0; --t) {
        const Rows delta = errors[t].cwiseProduct(slope(activations[layer][t]));
        add_product(Rows(activations[layer - 1][t].transpose()), delta, matrix_in(gradient, into));
        bias_in(gradient, into) += delta.colwise().sum();
        if (layer > 1) errors[t] = product_with_transpose(delta, matrix_in(owner.weights_, into));
        if (!owner.network_.recurs(layer)) continue;
        if (t == 0) {
          bias_in(gradient, loop) += delta.colwise().sum();
        } else {
          add_product(Rows(activations[layer][t - 1].transpose()), delta,
                      matrix_in(gradient, loop));
          errors[t - 1] += product_with_transpose(delta, matrix_in(owner.weights_, loop));
        }
      }
    }
  }

  std::int64_t first = 0;
  Layers activations;

 private:
  // What goes into a layer at a step, if the parameters were `flat` and the activations as they
  // are.
  [[nodiscard]] Rows drive(const ReferenceNetwork& owner, const std::vector<double>& flat,
                           std::size_t layer, std::int64_t t) const {
    const Connection& into = owner.connections_.forward[layer];
    const Connection& loop = owner.connections_.recurrent[layer];
    Rows sum = product_of(activations[layer - 1][t], matrix_in(flat, into));
    sum.rowwise() += bias_in(flat, into);
    if (!owner.network_.recurs(layer)) return sum;
    if (t > 0) return sum + product_of(activations[layer][t - 1], matrix_in(flat, loop));
    return sum.rowwise() + bias_in(flat, loop);
  }
};

ReferenceNetwork::ReferenceNetwork(kernels::Network network, const float* inputs,
                                   std::vector<double> weights)
    : network_(std::move(network)),
      connections_(network_),
      weights_(std::move(weights)),
      blocks_(std::make_shared<std::vector<Block>>(kernels::ceil_div(network_.batch, kBlockRows))) {
#pragma omp parallel for if (blocks_->size() > 1)
  for (std::int64_t i = 0; i < std::ssize(*blocks_); ++i)
    (*blocks_)[i].activate(*this, inputs, i * kBlockRows);
}

std::vector<double> ReferenceNetwork::outputs() const {
  std::vector<double> all;
  for (const Block& block : *blocks_) {
    for (std::int64_t row = 0; row < block.activations[0][0].rows(); ++row) {
      for (const Rows& step : block.activations.back())
        all.insert(all.end(), step.row(row).begin(), step.row(row).end());
    }
  }
  return all;
}

std::vector<double> ReferenceNetwork::product(const float* v, double damping) const {
  const std::vector<double> direction(v, v + connections_.parameters);
  const int threads =
      static_cast<int>(std::min<std::int64_t>(omp_get_max_threads(), std::ssize(*blocks_)));
  std::vector<std::vector<double>> gradients(threads);
#pragma omp parallel for num_threads(threads) if (threads > 1)
  for (int part = 0; part < threads; ++part) {
    gradients[part].resize(direction.size());
    for (std::size_t i = part; i < blocks_->size(); i += threads) {
      const Block& block = (*blocks_)[i];
      block.pull_back(*this, std::move(block.push_forward(*this, direction).back()),
                      gradients[part]);
    }
  }
  std::vector<double> result(direction.size());
#pragma omp parallel for num_threads(threads) if (threads > 1)
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (const std::vector<double>& gradient : gradients) result[i] += gradient[i];
    result[i] = result[i] / static_cast<double>(network_.batch) + damping * direction[i];
  }
  return result;
}

Array ReferenceNetwork::cache(const kernels::Schedule& schedule) const {
  Array made(DType::float32, {schedule.cached.back()});
  auto* floats = made.data<float>();
  std::fill_n(floats, made.size(), 0);
  for (const Block& block : *blocks_) {
    for (std::size_t layer = 0; layer <= network_.last(); ++layer) {
      for (std::int64_t t = 0; t < network_.steps; ++t) {
        Rows values = block.activations[layer][t];
        if (layer == network_.last()) values = slope(values).cwiseAbs2();
        std::copy_n(
            values.data(), values.size(),
            floats + schedule.cached[layer] + (t * network_.batch + block.first) * values.cols());
      }
    }
  }
  return made;
}

std::int64_t ReferenceNetwork::bytes_for(const kernels::Network& network, int threads) {
  const std::int64_t busy =
      std::min<std::int64_t>(threads, kernels::ceil_div(network.batch, kBlockRows));
  const std::int64_t rows = network.batch + std::min(network.batch, busy * kBlockRows);
  const std::int64_t units =
      std::accumulate(network.widths.begin(), network.widths.end(), std::int64_t{0});
  constexpr std::int64_t kBytesPerMatrix = 64;
  const std::int64_t matrices = kernels::ceil_div(rows, kBlockRows) * std::ssize(network.widths);
  return sum(
      {byte_count(DType::float64, {rows, network.steps, units}),
       bench::product({matrices, network.steps, kBytesPerMatrix}),
       byte_count(DType::float64, {3 + 3 * busy, kernels::Connections(network).parameters})});
}

}  // namespace bench::workloads
