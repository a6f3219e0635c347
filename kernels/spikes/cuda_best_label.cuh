#pragma once

#include "kernels/common/cuda_launch.cuh"
#include "kernels/spikes/spikes.hpp"

namespace bench::kernels::cuda {

/// Returns the best of the labels that are held by lanes `first_distance` or more apart.
__device__ inline BestLabel best_of_lanes(BestLabel best, int first_distance) {
  for (int distance = first_distance; distance < 32; distance *= 2) {
    best.offer(__shfl_xor_sync(kWholeWarp, best.score, distance),
               __shfl_xor_sync(kWholeWarp, best.label, distance));
  }
  return best;
}

}  // namespace bench::kernels::cuda
