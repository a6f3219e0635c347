#include <fmt/core.h>

#include <array>

#include "platform/cpu/host.hpp"
#include "platform/cuda/attributes.hpp"
#include "platform/cuda/check.hpp"
#include "platform/cuda/cuda.hpp"
#include "platform/cuda/nvml.hpp"

namespace bench::platform {
namespace {

std::string dotted(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

// Returns the driver's release number, which only NVML reports.
std::string driver_release() {
  constexpr unsigned kAttachNoGpu = 2;
  const Nvml nvml;
  std::array<char, 96> release{};
  if (nvml.call("nvmlInitWithFlags", kAttachNoGpu) == Nvml::kSuccess) {
    nvml.call("nvmlSystemGetDriverVersion", release.data(), unsigned{release.size() - 1});
    nvml.call("nvmlShutdown");
  }
  return release.data();
}

std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || (i >= 4 && i <= 10 && i % 2 == 0)) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

std::optional<GpuRating> rating_of(int ordinal, const cudaDeviceProp& properties) {
  const auto hertz = [ordinal](cudaDeviceAttr clock) {
    int kilohertz = 0;
    return cudaDeviceGetAttribute(&kilohertz, clock, ordinal) == cudaSuccess ? 1e3 * kilohertz : 0;
  };
  return rate_gpu({hertz(cudaDevAttrClockRate), hertz(cudaDevAttrMemoryClockRate),
                   properties.memoryBusWidth, properties.multiProcessorCount,
                   10 * properties.major + properties.minor});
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
    info.uuid = uuid_text(properties.uuid);
    info.pci_bus_id = fmt::format("{:08x}:{:02x}:{:02x}.0", properties.pciDomainID,
                                  properties.pciBusID, properties.pciDeviceID);
    info.multiprocessors = properties.multiProcessorCount;
    info.compute_capability = fmt::format("{}.{}", properties.major, properties.minor);
    info.unified_memory = properties.integrated != 0;
    info.rating = rating_of(ordinal, properties);
    info.driver = (release.empty() ? "" : release + ", ") + "CUDA " + dotted(driver_version);
  }
  return inventory;
}

bool cuda_memory_is_unified() { return cuda_attribute(cudaDevAttrIntegrated) != 0; }

std::int64_t free_cuda_bytes() {
  // There cudaMemGetInfo counts the page cache as used, though the kernel frees it on demand.
  if (cuda_memory_is_unified()) return free_host_bytes(kDefaultSysfsRoot);
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return static_cast<std::int64_t>(free);
}

std::string cuda_runtime_version() { return dotted(CUDART_VERSION); }

}  // namespace bench::platform
