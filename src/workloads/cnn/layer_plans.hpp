#pragma once

#include <memory>

#include "bench/problem.hpp"
#include "kernels/cnn/cnn.hpp"

namespace bench::workloads::cnn {

/// How the values between a network's layers are stored.
struct Storage {
  kernels::Layout layout = kernels::Layout::planar;
  kernels::Element element = kernels::Element::float32;
};

/// All the ways to run a layer on one device, whoever wrote them.
class LayerLibrary {
 public:
  /// Throws `UnavailableError` for a GPU if the build or the machine lacks cuDNN.
  LayerLibrary(DeviceKind device, void* stream);

  /// Those that may prove the fastest on this device.
  [[nodiscard]] std::vector<Storage> storages(kernels::Arithmetic allowed) const;

  /// The baseline takes the first of these in which every layer has a plan.
  [[nodiscard]] std::vector<Storage> baseline_storages() const;

  /// A plan may be tried out on `trial`, whose arrays are large enough for any.
  [[nodiscard]] kernels::LayerPlans plans(const kernels::Layer& layer,
                                          const kernels::LayerSetting& setting,
                                          const kernels::LayerOperands& trial) const;

  /// The plans that run `layer` together with the one before it, with which it `can_fuse`.
  [[nodiscard]] kernels::LayerPlans fused_plans(const kernels::Layer& before,
                                                const kernels::Layer& layer,
                                                const kernels::LayerSetting& setting) const;

 private:
  void* stream_;
  std::shared_ptr<void> cudnn_;  // Null for a CPU.
};

}  // namespace bench::workloads::cnn
