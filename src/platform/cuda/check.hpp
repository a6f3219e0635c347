#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace bench::platform {

/// Throws an error that names `call`, unless `status` is success.
inline void check_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  std::string message = std::string("CUDA error in ") + call + ": " + cudaGetErrorString(status) +
                        " (" + cudaGetErrorName(status) + ")";
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion) {
    message += "; build with -DCMAKE_CUDA_ARCHITECTURES=native for this card";
  }
  throw std::runtime_error(message);
}

}  // namespace bench::platform
