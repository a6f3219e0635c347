#pragma once

#include "kernels/gauges/gauges.hpp"

namespace bench::kernels::cuda {

void sum_chunks(const ChunkSums& work, void* stream);

/// Each walker is a block of one thread.
void walk_links(const LinkWalk& walk, void* stream);

/// Copies with cudaMemcpyAsync if `by_runtime`, and otherwise with our own kernel.
void copy_chunks(const float* from, float* to, std::int64_t chunks, bool by_runtime, void* stream);

void run_fma_chains(const FmaChains& chains, void* stream);

/// Launches `count` kernels of one thread, each of which only writes its own index to `numbers`.
void write_numbers(std::int32_t* numbers, int count, void* stream);

}  // namespace bench::kernels::cuda
