#pragma once

#include "kernels/gauges/gauges.hpp"

namespace bench::kernels::cpu {

/// Writes the sum of each chunk.
void sum_chunks(const float* from, float* sums, std::int64_t chunks, int threads);

/// Stores that go `past_cache` spare the reading of each line that is written.
void copy_chunks(const float* from, float* to, std::int64_t chunks, bool past_cache, int threads);

void run_fma_chains(const FmaChains& chains, int threads);

/// Wakes the threads, each of which only writes its number.
void write_numbers(std::int32_t* numbers, int threads);

}  // namespace bench::kernels::cpu
