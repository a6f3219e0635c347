#include "platform/device.hpp"

#include <chrono>

#include "platform/cpu/device.hpp"
#include "platform/cuda/cuda.hpp"

namespace bench::platform {

std::unique_ptr<Device> open_device(const DeviceInfo& info, const std::string& sysfs_root) {
  if (info.kind == DeviceKind::cuda) return open_cuda_device(info);
  return std::make_unique<CpuDevice>(eviction_bytes(info), sysfs_root);
}

// A GPU needs three times the size of its L2 cache. That cache is divided into slices which each
// keep their own copies of data, and it does not evict strictly the oldest line.
std::int64_t eviction_bytes(const DeviceInfo& info) {
  return info.kind == DeviceKind::cuda ? 3 * info.cache_bytes
                                       : CpuDevice::sweep_bytes(info.cache_bytes);
}

double now_s() {
  // Time is measured from the first call, so that a double keeps nanosecond resolution.
  static const auto origin = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - origin).count();
}

}  // namespace bench::platform
