#include "bench/errors.hpp"
#include "platform/cuda/cuda.hpp"

namespace bench::platform {

CudaInventory find_cuda_devices() {
  return {{}, "this build has no CUDA support; build again with nvcc on the PATH"};
}

std::unique_ptr<Device> open_cuda_device(const DeviceInfo& /*info*/) {
  throw UnavailableError(find_cuda_devices().why_none);
}

bool cuda_memory_is_unified() { return false; }

std::int64_t free_cuda_bytes() { return 0; }

std::string cuda_runtime_version() { return {}; }

}  // namespace bench::platform
