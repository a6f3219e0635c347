// The interface to CUDA for the rest of the program. A build without CUDA also defines these
// functions, in absent.cpp.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/machine.hpp"
#include "platform/device.hpp"

namespace bench::platform {

/// Call CUDA kernels under `if constexpr (kHasCuda)`: a build without CUDA does not define them.
inline constexpr bool kHasCuda = BENCH_HAS_CUDA != 0;

/// Likewise for the kernels that call cuDNN.
inline constexpr bool kHasCudnn = BENCH_HAS_CUDNN != 0;

struct CudaInventory {
  std::vector<DeviceInfo> devices;
  std::string why_none;  ///< If there are no devices, the reason and how to fix it.
};

/// Lists the GPUs. This initialises the driver, which can take a second.
CudaInventory find_cuda_devices();

std::unique_ptr<Device> open_cuda_device(const DeviceInfo& info);

/// Whether the memory of the GPU in use is the host's, as on a Jetson.
bool cuda_memory_is_unified();

/// The free memory of the GPU in use.
std::int64_t free_cuda_bytes();

/// Empty in a build without CUDA.
std::string cuda_runtime_version();

}  // namespace bench::platform
