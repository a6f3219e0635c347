#pragma once

#include "kernels/gauges/gauges.hpp"

namespace bench::kernels::cpu {

/// Each thread has the same chunks in every pass, so they can stay in its own caches.
void sum_chunks(const ChunkSums& work, int threads);

/// With `past_cache` the stores are non-temporal, which avoids reading each cache line before it is
/// written.
void copy_chunks(const float* from, float* to, std::int64_t chunks, bool past_cache, int threads);

void run_fma_chains(const FmaChains& chains, int threads);

/// Runs a parallel region in which each thread only writes its own index to `numbers`.
void write_numbers(std::int32_t* numbers, int threads);

}  // namespace bench::kernels::cpu
