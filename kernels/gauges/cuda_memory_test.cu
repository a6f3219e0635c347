// The memory test of memory_test.hpp on a GPU. Each thread takes two words, in one 16-byte access.
#include "kernels/common/cuda_launch.cuh"
#include "kernels/gauges/memory_test.hpp"

namespace bench::kernels::cuda {
namespace {

constexpr int kThreads = kSliceGrain / 2;

__device__ ulonglong2 pair_pattern(std::int64_t word, std::int64_t lap) {
  return {test_pattern(word, lap), test_pattern(word + 1, lap)};
}

__global__ void write_first_pattern(MemoryTest test) {
  const std::int64_t word = 2 * thread_index();
  *reinterpret_cast<ulonglong2*>(test.words + word) = pair_pattern(word, 0);
  if (word == 0) *test.state = {};
}

__global__ void renew_slice(MemoryTest test) {
  const std::int64_t lap = test.state->runs / test.slices;
  const std::int64_t slice = test.state->runs - lap * test.slices;
  const std::int64_t word = slice * test.slice_words + 2 * thread_index();
  auto* pair = reinterpret_cast<ulonglong2*>(test.words + word);
  const ulonglong2 found = *pair;
  const ulonglong2 expected = pair_pattern(word, lap);
  const int wrong = (found.x != expected.x) + (found.y != expected.y);
  if (wrong > 0) atomicAdd(&test.state->wrong_words, wrong);
  *pair = pair_pattern(word, lap + 1);
}

__global__ void end_slice(MemoryTest test) {
  ++test.state->runs;
  *test.wrong_words = test.state->wrong_words;
}

}  // namespace

void begin_memory_test(const MemoryTest& test, void* stream) {
  launch({"begin_memory_test", test.slices * test.slice_words / kSliceGrain, kThreads, stream},
         write_first_pattern, test);
}

void test_next_slice(const MemoryTest& test, void* stream) {
  launch({"test_next_slice", test.slice_words / kSliceGrain, kThreads, stream}, renew_slice, test);
  launch({"end_slice", 1, 1, stream}, end_slice, test);
}

}  // namespace bench::kernels::cuda
