#include "kernels/decay/cpu.hpp"

#include <fmt/core.h>

#include "kernels/common/cpu_subnormals.hpp"
#include "kernels/decay/cuda.hpp"
#include "support/devices.hpp"
#include "support/numbers.hpp"

namespace bench {
namespace {

using testing::between;

struct Size {
  std::int64_t batch;
  std::int64_t cells;
  std::int64_t steps;
  bool backwards;
};

class DecayKernel : public testing::DeviceTest {
 protected:
  void run(const kernels::Decay& decay, bool tuned) {
    if constexpr (platform::kHasCuda) {
      if (on_gpu()) {
        return (tuned ? kernels::cuda::decay_tuned : kernels::cuda::decay_baseline)(
            decay, device->stream());
      }
    }
    (tuned ? kernels::cpu::decay_tuned : kernels::cpu::decay_baseline)(decay, 3);
  }

  // Every element is compared by itself, and lambda is near 1, so that no step or place can hide.
  void check(const Size& size) {
    SCOPED_TRACE(fmt::format("batch {}, {} cells, {} steps, backwards: {}", size.batch, size.cells,
                             size.steps, size.backwards));
    const std::int64_t elements = size.batch * size.cells;
    const auto start = testing::uniform(random, elements, -1, 1);
    const auto lambda =
        testing::uniform(random, size.cells, 1 - 1.0F / static_cast<float>(size.steps), 1);
    const auto input = testing::uniform(random, size.steps, -1, 1);
    std::vector<double> expected(start.begin(), start.end());
    for (std::int64_t i = 0; i < elements; ++i) {
      const double factor = lambda[i % size.cells];
      for (const float drive : input) expected[i] = expected[i] * factor + drive;
    }
    const platform::Memory lambda_there = upload(lambda);
    const platform::Memory input_there = upload(input);
    for (const bool tuned : {false, true}) {
      const platform::Memory state = upload(start);
      run({static_cast<float*>(state.get()), static_cast<float*>(lambda_there.get()),
           static_cast<float*>(input_there.get()), elements, size.cells, size.steps,
           size.backwards},
          tuned);
      const std::vector<float> found = download<float>(state, elements);
      for (std::int64_t i = 0; i < elements; ++i) {
        ASSERT_NEAR(found[i], expected[i], 1e-6 * static_cast<double>(size.steps))
            << "element " << i << (tuned ? ", tuned" : ", baseline");
      }
    }
  }

  void check_many() {
    for (const Size& size : {Size{1, 1, 1, false},
                             {1, 1, 4099, false},
                             {211, 1, 9, true},
                             {3, 191, 2049, false},
                             {2, 192, 33, true},
                             {2, 192, 32, false},
                             {5, 193, 1, true},
                             {37, 8012, 2, true},
                             {3, 4001, 700, true}}) {
      check(size);
    }
    for (int trial = 0; trial < 20; ++trial) {
      check({between(random, 1, 9), between(random, 1, 300) * (trial % 2 == 0 ? 4 : 1),
             between(random, 1, 90), between(random, 0, 1) == 1});
    }
  }

  std::mt19937 random{1};
};

TEST_P(DecayKernel, MatchesPlainLoopsAtOddSizes) {
  if (on_gpu()) return check_many();
  testing::for_each_simd_target([&](const char* target) {
    SCOPED_TRACE(target);
    check_many();
  });
}

// A GPU chooses its tiling by how many elements each of its warp schedulers gets.
TEST_P(DecayKernel, MatchesPlainLoopsInEveryTiling) {
  const std::int64_t lanes = 128L * std::max(info.multiprocessors, 1);
  for (const std::int64_t per_lane : {2, 7, 16, 32}) check({per_lane, lanes - 3, 41, false});
}

TEST_P(DecayKernel, StreamsAStateLargerThanTheCache) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU's kernel treats such a state differently";
  check({17, 1'000'004, 2, true});
}

TEST_P(DecayKernel, FlushesSubnormalsOnTheCpuOnlyAndOnlyWhileItRuns) {
  const platform::Memory state = upload(std::vector{1e-37F});
  const platform::Memory lambda = upload(std::vector{0.01F});
  const platform::Memory input = upload(std::vector{0.0F});
  run({static_cast<float*>(state.get()), static_cast<float*>(lambda.get()),
       static_cast<float*>(input.get()), 1, 1, 1},
      true);
  EXPECT_EQ(download<float>(state, 1)[0] == 0,
            !on_gpu() && kernels::cpu::FlushSubnormals::available());
  const volatile float small = 1e-37F;
  EXPECT_GT(small * 0.01F, 0);
}

BENCH_ON_EACH_DEVICE(DecayKernel);

}  // namespace
}  // namespace bench
