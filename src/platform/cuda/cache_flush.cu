#include "platform/cuda/cache_flush.hpp"
#include "platform/cuda/check.hpp"

namespace bench::platform {
namespace {

__global__ void sweep(uint4* zeros, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const uint4 value = zeros[i];
  // This store never happens, but it stops the compiler from removing the load.
  if ((value.x | value.y | value.z | value.w) != 0) zeros[i] = uint4{};
}

}  // namespace

void queue_cache_flush(void* zeros, std::size_t bytes, void* stream) {
  constexpr unsigned kThreads = 256;
  const std::size_t count = bytes / sizeof(uint4);
  const auto blocks = static_cast<unsigned>((count + kThreads - 1) / kThreads);
  sweep<<<blocks, kThreads, 0, static_cast<cudaStream_t>(stream)>>>(static_cast<uint4*>(zeros),
                                                                    count);
  check_cuda(cudaGetLastError(), "the cache sweep");
}

}  // namespace bench::platform
