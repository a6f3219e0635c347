#pragma once

#include <memory>

#include "bench/problem.hpp"
#include "kernels/cnn/cnn.hpp"

namespace bench::workloads::cnn {

/// All the ways to run a layer on one device, whoever wrote them.
class LayerLibrary {
 public:
  /// Throws `UnavailableError` for a GPU if the build or the machine lacks cuDNN.
  LayerLibrary(DeviceKind device, void* stream);

  [[nodiscard]] std::vector<kernels::Layout> layouts() const;

  /// A plan may be tried out on `trial`, whose arrays are large enough for any.
  [[nodiscard]] kernels::LayerPlans plans(const kernels::Layer& layer,
                                          const kernels::LayerSetting& setting,
                                          kernels::LayerOperands trial) const;

 private:
  void* stream_;
  std::shared_ptr<void> cudnn_;  // Null for a CPU.
};

}  // namespace bench::workloads::cnn
