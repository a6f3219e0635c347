#include "platform/device.hpp"

#include <chrono>

#include "platform/cpu/device.hpp"
#include "platform/cuda/cuda.hpp"

namespace bench::platform {

std::unique_ptr<Device> open_device(const DeviceInfo& info, const std::string& sysfs_root) {
  if (info.kind == DeviceKind::cuda) return open_cuda_device(info);
  return std::make_unique<CpuDevice>(eviction_bytes(info), sysfs_root);
}

// A GPU's cache is in slices that each keep their own copies, and does not evict strictly by age.
std::int64_t eviction_bytes(const DeviceInfo& info) {
  return info.kind == DeviceKind::cuda ? 3 * info.cache_bytes
                                       : CpuDevice::sweep_bytes(info.cache_bytes);
}

double now_s() {
  // From a recent origin, so that a double keeps every nanosecond.
  static const auto origin = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - origin).count();
}

}  // namespace bench::platform
