// What the tests need of CUDA to make faulty kernels. Streams are `cudaStream_t`.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "kernels/gemm/gemm.hpp"

namespace bench::testing::cuda {

std::shared_ptr<void> allocate_pinned(std::size_t bytes);
void queue_copy(void* to, const void* from, std::size_t bytes, void* stream);

/// `function` is called when the stream gets there, and again at each replay of a graph.
void queue_call(std::function<void()>* function, void* stream);

/// Keeps one thread of the GPU busy for this long.
void queue_spin(double seconds, void* stream);

/// sums[i mod bins] = the sum of values[i], in whichever order the additions happen to come.
void queue_atomic_sums(const float* values, int count, float* sums, int bins, void* stream);

/// Our split product, except that every stretch of a is scaled back by its row's first scale.
/// `workspace` has room for `split_memory` of the product.
void queue_split_with_first_scales(kernels::Gemm gemm, std::byte* workspace, void* stream);

}  // namespace bench::testing::cuda
