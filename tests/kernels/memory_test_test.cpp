#include "kernels/gauges/memory_test.hpp"

#include <set>

#include "bench/random.hpp"
#include "platform/cuda/cuda.hpp"
#include "support/devices.hpp"

namespace bench::kernels {
namespace {

class MemoryTestKernel : public testing::DeviceTest {
 protected:
  static constexpr std::int64_t kSlices = 3;
  static constexpr std::int64_t kSliceWords = 5 * kSliceGrain;
  static constexpr std::int64_t kWords = kSlices * kSliceWords;

  void begin() {
    words_ = device->allocate(kWords * sizeof(std::uint64_t));
    state_ = device->allocate(sizeof(MemoryTestState));
    count_ = device->allocate(sizeof(std::int32_t));
    test_ = {static_cast<std::uint64_t*>(words_.get()), kSlices, kSliceWords,
             static_cast<MemoryTestState*>(state_.get()), static_cast<std::int32_t*>(count_.get())};
    if constexpr (platform::kHasCuda) {
      if (on_gpu()) return cuda::begin_memory_test(test_, device->stream());
    }
    cpu::begin_memory_test(test_, 2);
  }

  // Returns the count of wrong words.
  std::int32_t run(std::int64_t runs) {
    for (std::int64_t i = 0; i < runs; ++i) {
      if constexpr (platform::kHasCuda) {
        if (on_gpu()) cuda::test_next_slice(test_, device->stream());
      }
      if (!on_gpu()) cpu::test_next_slice(test_, 2);
    }
    return download<std::int32_t>(count_, 1).front();
  }

  std::vector<std::uint64_t> words() { return download<std::uint64_t>(words_, kWords); }

  void write(std::int64_t word, std::uint64_t value) {
    device->copy(test_.words + word, &value, sizeof(value));
    device->synchronize();
  }

 private:
  platform::Memory words_;
  platform::Memory state_;
  platform::Memory count_;
  MemoryTest test_{};
};

TEST_P(MemoryTestKernel, GivesEveryBitBothValues) {
  begin();
  const std::vector<std::uint64_t> first = words();
  EXPECT_EQ(std::set(first.begin(), first.end()).size(), first.size());
  EXPECT_EQ(run(kSlices), 0);
  std::vector<std::uint64_t> second = words();
  for (std::uint64_t& word : second) word = ~word;
  EXPECT_EQ(second, first);
  EXPECT_EQ(run(kSlices), 0);
  EXPECT_NE(words(), first);
}

TEST_P(MemoryTestKernel, CountsAnyFlippedBitWithinALapAndNeverForgetsIt) {
  constexpr int kFlips = 20;
  const Random random(0, "flips");
  begin();
  for (int flip = 0; flip < kFlips; ++flip) {
    EXPECT_EQ(run(1 + flip % 4), flip);
    const std::int64_t word = random.stratified(flip, kFlips, kWords);
    write(word, words()[word] ^ std::uint64_t{1} << random.bits(flip) % 64);
    EXPECT_EQ(run(kSlices), flip + 1) << word;
  }
}

BENCH_ON_EACH_DEVICE(MemoryTestKernel);

}  // namespace
}  // namespace bench::kernels
