#pragma once

#include "kernels/common/cuda_launch.cuh"

namespace bench::kernels::cuda {

template <class Body>
__global__ void for_each_index(std::int64_t count, Body body) {
  if (thread_index() < count) body(thread_index());
}

/// The parallel loop of the baseline kernels: launches a kernel that calls `body(i)` for every i
/// below `count`.
struct EachOnGpu {
  void* stream;

  template <class Body>
  void operator()(std::int64_t count, const Body& body) const {
    constexpr int kBlock = 128;
    if (count == 0) return;
    launch({"for_each_index", ceil_div(count, kBlock), kBlock, stream}, for_each_index<Body>, count,
           body);
  }
};

}  // namespace bench::kernels::cuda
