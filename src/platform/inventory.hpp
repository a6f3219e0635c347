#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/machine.hpp"
#include "platform/cpu/topology.hpp"
#include "platform/cuda/cuda.hpp"

namespace bench::platform {

/// Turns the names that `--device` takes into devices. CUDA is started only if a name needs it.
class Inventory {
 public:
  explicit Inventory(std::string sysfs_root, CpuSet allowed = allowed_cpus());

  /// The devices called `names`, or by default the CPU and the first GPU, if any. Throws
  /// `InputError` for a malformed name, and otherwise `UnavailableError` for a missing device.
  std::vector<DeviceInfo> select(const std::vector<std::string>& names);

  /// The CPU, its big and little cores if it has both, and every GPU.
  std::vector<DeviceInfo> everything();

  [[nodiscard]] DeviceInfo cpu() const { return cpu("cpu", allowed_); }
  const CudaInventory& cuda();

 private:
  std::vector<DeviceInfo> find(const std::string& name);
  [[nodiscard]] DeviceInfo cpu(const std::string& id, const CpuSet& cpus) const;
  [[nodiscard]] DeviceInfo cpu_subset(const std::string& which) const;
  DeviceInfo gpu(const std::string& ordinal);

  std::string sysfs_root_;
  CpuSet allowed_;
  std::optional<CudaInventory> cuda_;
};

}  // namespace bench::platform
