#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "workloads/cnn/state_dict.hpp"

namespace bench::workloads::cnn {

/// One layer on one image, in float64 and the planar layout. `output` holds the residual, if any.
void reference_layer(const kernels::Layer& layer, const LayerValues& values,
                     const std::vector<double>& input, std::vector<double>& output);

/// A network in float64. Nothing is folded or fused, unless that is asked for.
class ReferenceNetwork {
 public:
  using Observer = std::function<void(const NetworkNode&, const std::vector<double>& output)>;

  ReferenceNetwork(const Network& network, const Arrays& state, bool fused = false);

  /// The last layer's output for the `index`th of `images`.
  [[nodiscard]] std::vector<double> run(const Array& images, std::int64_t index,
                                        const Observer& after_step = {}) const;

 private:
  Network steps_;
  std::vector<LayerValues> values_;
};

struct Excess {
  std::string place;  ///< Such as "the output of conv1".
  double value;
};

/// Looks for a value whose size is over `limit` among those that a fused network stores: the
/// images, the weights with their batch norms folded in, and the outputs of all layers but the
/// last.
std::optional<Excess> first_value_beyond(double limit, const Network& network, const Arrays& state,
                                         const Array& images);

}  // namespace bench::workloads::cnn
