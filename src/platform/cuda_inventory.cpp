#include <dlfcn.h>
#include <fmt/core.h>

#include <array>

#include "platform/cuda.hpp"
#include "platform/cuda_check.hpp"

namespace bench::platform {
namespace {

std::string dotted(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

// The driver's own release, which only NVML tells. Some toolkits lack its header.
std::string driver_release() {
  void* nvml = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (nvml == nullptr) return {};
  auto* init = reinterpret_cast<int (*)(unsigned)>(dlsym(nvml, "nvmlInitWithFlags"));
  auto* read =
      reinterpret_cast<int (*)(char*, unsigned)>(dlsym(nvml, "nvmlSystemGetDriverVersion"));
  auto* shutdown = reinterpret_cast<int (*)()>(dlsym(nvml, "nvmlShutdown"));
  constexpr unsigned kAttachNoGpu = 2;
  std::array<char, 96> release{};
  if (init != nullptr && read != nullptr && shutdown != nullptr && init(kAttachNoGpu) == 0) {
    read(release.data(), release.size() - 1);
    shutdown();
  }
  return release.data();
}

std::string why_none(cudaError_t status, int driver_version) {
  if (driver_version == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("the NVIDIA driver supports CUDA {}, and this build needs {}",
                       dotted(driver_version), cuda_runtime_version());
  }
  if (status == cudaSuccess || status == cudaErrorNoDevice) {
    return "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES";
  }
  return fmt::format("CUDA did not start: {}", cudaGetErrorString(status));
}

}  // namespace

CudaInventory find_cuda_devices() {
  int driver_version = 0;
  int count = 0;
  cudaDriverGetVersion(&driver_version);
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) return {{}, why_none(status, driver_version)};

  const std::string release = driver_release();
  CudaInventory inventory;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
    DeviceInfo& info = inventory.devices.emplace_back();
    info.id = fmt::format("cuda:{}", ordinal);
    info.kind = DeviceKind::cuda;
    info.name = properties.name;
    info.memory_bytes = static_cast<std::int64_t>(properties.totalGlobalMem);
    info.cache_bytes = properties.l2CacheSize;
    info.ordinal = ordinal;
    info.multiprocessors = properties.multiProcessorCount;
    info.compute_capability = fmt::format("{}.{}", properties.major, properties.minor);
    info.driver = (release.empty() ? "" : release + ", ") + "CUDA " + dotted(driver_version);
  }
  return inventory;
}

std::string cuda_runtime_version() { return dotted(CUDART_VERSION); }

}  // namespace bench::platform
