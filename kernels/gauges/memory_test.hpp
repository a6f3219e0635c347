// Tests memory by writing a pattern to it, and reading that back much later.
//
// The memory is cut into slices of 64-bit words. A run takes the next slice: it compares each word
// with the pattern of the lap before, and then writes that of this lap. A word's pattern depends on
// its place, which shows a fault in addressing, and every second lap inverts the one before, so
// that each bit holds both values. Memory bandwidth bounds the speed.
#pragma once

#include <cstdint>

#include "kernels/common/portable.hpp"

namespace bench::kernels {

/// What lasts from one run to the next. It is on the device, so that a recorded run moves on too.
struct MemoryTestState {
  std::int64_t runs;
  std::int32_t wrong_words;
};

struct MemoryTest {
  std::uint64_t* words;
  std::int64_t slices;
  std::int64_t slice_words;  ///< A multiple of `kSliceGrain`.
  MemoryTestState* state;
  std::int32_t* wrong_words;  ///< The output: how many there have been in all the runs so far.
};

inline constexpr std::int64_t kSliceGrain = 512;

BENCH_PORTABLE inline std::uint64_t test_pattern(std::int64_t word, std::int64_t lap) {
  std::uint64_t bits = static_cast<std::uint64_t>(word + lap / 2 + 1) * 0x9e3779b97f4a7c15;
  bits ^= bits >> 32;
  return lap % 2 == 0 ? bits : ~bits;
}

// `begin_memory_test` writes the first pattern everywhere, and `test_next_slice` makes one run.

namespace cpu {
void begin_memory_test(const MemoryTest& test, int threads);
void test_next_slice(const MemoryTest& test, int threads);
}  // namespace cpu

namespace cuda {
void begin_memory_test(const MemoryTest& test, void* stream);
void test_next_slice(const MemoryTest& test, void* stream);
}  // namespace cuda

}  // namespace bench::kernels
