#pragma once

#include <cstdint>

namespace bench::kernels::cuda {

/// The GPU's own clock, which all its multiprocessors share.
__device__ inline std::int64_t now_ns() {
  std::int64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

}  // namespace bench::kernels::cuda
