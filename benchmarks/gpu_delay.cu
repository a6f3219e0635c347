#include "gpu_delay.hpp"
#include "kernels/common/cuda_clock.cuh"
#include "kernels/common/cuda_launch.cuh"

namespace bench::gpu_delay {
namespace {

using kernels::cuda::now_ns;

__global__ void store_time(std::int64_t* start_ns) { *start_ns = now_ns(); }

__global__ void wait_longer(const std::int64_t* start_ns, double share) {
  const std::int64_t start = *start_ns;
  const std::int64_t end = start + static_cast<std::int64_t>((now_ns() - start) * (1 + share));
  while (now_ns() < end) continue;
}

}  // namespace

void queue_start(std::int64_t* start_ns, void* stream) {
  kernels::cuda::launch({"store_time", 1, 1, stream}, store_time, start_ns);
}

void queue_wait(const std::int64_t* start_ns, double share, void* stream) {
  kernels::cuda::launch({"wait_longer", 1, 1, stream}, wait_longer, start_ns, share);
}

}  // namespace bench::gpu_delay
