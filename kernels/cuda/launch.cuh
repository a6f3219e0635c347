#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "kernels/integer.hpp"
#include "platform/cuda_check.hpp"

namespace bench::kernels::cuda {

struct Launch {
  const char* name;
  std::int64_t blocks;
  dim3 threads;
  void* stream;
  std::size_t shared_bytes = 0;
};

/// Queues `kernel` on a one-dimensional grid, and throws an error that names it if that fails.
template <class... Parameters, class... Arguments>
void launch(const Launch& how, void (*kernel)(Parameters...), Arguments... arguments) {
  if (how.blocks > INT32_MAX) throw std::runtime_error(std::string(how.name) + ": grid too large");
  kernel<<<static_cast<unsigned>(how.blocks), how.threads, how.shared_bytes,
           static_cast<cudaStream_t>(how.stream)>>>(arguments...);
  platform::check_cuda(cudaGetLastError(), how.name);
}

__device__ inline std::int64_t thread_index() {
  return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

}  // namespace bench::kernels::cuda
