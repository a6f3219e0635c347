#pragma once

#include <vector>

#include "workloads/cnn/state_dict.hpp"

namespace bench::workloads::cnn {

/// One layer on one image, in float64 and the planar layout. `output` holds the residual, if any.
void reference_layer(const kernels::Layer& layer, const LayerValues& values,
                     const std::vector<double>& input, std::vector<double>& output);

/// A network in float64, with nothing folded or fused.
class ReferenceNetwork {
 public:
  ReferenceNetwork(const Network& network, const Arrays& state);

  /// The last layer's output for the `index`th of `images`.
  [[nodiscard]] std::vector<double> run(const Array& images, std::int64_t index) const;

 private:
  Network steps_;
  std::vector<LayerValues> values_;
};

}  // namespace bench::workloads::cnn
