// The memory test of memory_test.hpp on a CPU. Each thread takes a contiguous part of a slice.
#include <atomic>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/gauges/memory_test.hpp"

namespace bench::kernels::cpu {

void begin_memory_test(const MemoryTest& test, int threads) {
  EachOnThreads{threads}(test.slices * test.slice_words,
                         [&](std::int64_t word) { test.words[word] = test_pattern(word, 0); });
  *test.state = {};
}

void test_next_slice(const MemoryTest& test, int threads) {
  const std::int64_t first = test.state->runs % test.slices * test.slice_words;
  const std::int64_t lap = test.state->runs / test.slices;
  parallel(threads, [&, words = test.words](int part) {
    const Range own = share(test.slice_words, kSliceGrain, part, threads);
    std::int32_t wrong = 0;
    for (std::int64_t word = first + own.begin; word < first + own.end; ++word) {
      wrong += words[word] != test_pattern(word, lap) ? 1 : 0;
      words[word] = test_pattern(word, lap + 1);
    }
    if (wrong > 0) std::atomic_ref(test.state->wrong_words) += wrong;
  });
  ++test.state->runs;
  *test.wrong_words = test.state->wrong_words;
}

}  // namespace bench::kernels::cpu
