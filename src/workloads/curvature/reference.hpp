#pragma once

#include <memory>
#include <vector>

#include "bench/array.hpp"
#include "kernels/curvature/schedule.hpp"

namespace bench::workloads {

/// A network with its inputs, in float64. It owes nothing to the kernels' schedule.
class ReferenceNetwork {
 public:
  /// `inputs` is [batch, steps, width of the first layer]. This works out the activations.
  ReferenceNetwork(kernels::Network network, const float* inputs, std::vector<double> weights);

  /// The last layer's activations, as [batch, steps, width].
  [[nodiscard]] std::vector<double> outputs() const;

  /// J'J v / batch + damping * v.
  [[nodiscard]] std::vector<double> product(const float* v, double damping) const;

  /// The contents of the kernels' `Space::cache`.
  [[nodiscard]] Array cache(const kernels::Schedule& schedule) const;

  /// The host memory that an object and its product need.
  static std::int64_t bytes_for(const kernels::Network& network, int threads);

 private:
  class Block;

  kernels::Network network_;
  kernels::Connections connections_;
  std::vector<double> weights_;
  std::shared_ptr<std::vector<Block>> blocks_;
};

}  // namespace bench::workloads
