#include <fmt/core.h>

#include "kernels/gemm/cuda.hpp"
#include "support/devices.hpp"
#include "support/numbers.hpp"

namespace bench {
namespace {

class SplitKernel : public testing::DeviceTest {
 protected:
  struct Operands {
    Shape size;
    std::vector<float> a;  // [m, k]
    std::vector<float> b;  // [n, k], so that in both the lines are rows
  };

  Operands draw(const Shape& size, float low = -1) {
    return {size, testing::uniform(random, size[0] * size[2], low, 1),
            testing::uniform(random, size[1] * size[2], low, 1)};
  }

  static void scale_lines(std::vector<float>& lines, std::int64_t k,
                          const std::function<float(std::int64_t)>& factor) {
    for (std::int64_t i = 0; i < std::ssize(lines); ++i) lines[i] *= factor(i / k);
  }

  static std::vector<float> turned(const std::vector<float>& lines, std::int64_t k) {
    const std::int64_t count = std::ssize(lines) / k;
    std::vector<float> result(lines.size());
    for (std::int64_t i = 0; i < std::ssize(lines); ++i) result[i % k * count + i / k] = lines[i];
    return result;
  }

  // Each element is judged against the sizes of its own row and column, so that large ones cannot
  // hide the errors of small ones.
  static double error_of(const std::vector<float>& c, const Operands& given) {
    const std::int64_t n = given.size[1];
    const std::int64_t k = given.size[2];
    std::vector<double> found(c.size());
    std::vector<double> expected(c.size());
    for (std::int64_t at = 0; at < std::ssize(c); ++at) {
      double size = 1e-300;
      for (std::int64_t p = 0; p < k; ++p) {
        const double term = double{given.a[at / n * k + p]} * given.b[at % n * k + p];
        expected[at] += term;
        size += std::abs(term);
      }
      found[at] = c[at] / size;
      expected[at] /= size;
    }
    return testing::relative_error(found.data(), expected);
  }

  // The bits of `variant` say which operands are transposed, and which is constant.
  void check(const Operands& given, int variant) {
    if constexpr (platform::kHasCuda) {
      const auto has = [&](int bit) { return (variant >> bit) % 2 == 1; };
      const std::int64_t k = given.size[2];
      const std::int64_t count = given.size[0] * given.size[1];
      const std::array there{upload(has(0) ? turned(given.a, k) : given.a),
                             upload(has(1) ? given.b : turned(given.b, k)),
                             device->allocate(count * sizeof(float))};
      const auto matrix = [&](int i) { return static_cast<float*>(there[i].get()); };
      const kernels::Gemm gemm{matrix(0), matrix(1), matrix(2), given.size[0], given.size[1], k,
                               has(0),    has(1),    true,      has(2),        has(3)};
      const kernels::GemmMemory need = kernels::cuda::split_memory(gemm);
      const std::array memory{device->allocate(need.reusable_bytes),
                              device->allocate(need.own_bytes)};
      const kernels::GemmPlans plans = kernels::cuda::split_gemm_plans(
          gemm, {memory[0].get(), memory[1].get()}, device->stream());
      if (plans.empty()) GTEST_SKIP() << "this GPU has no float16 tensor cores that we use";
      for (const kernels::GemmPlan& plan : plans) {
        device->fill(gemm.c, 0xFF, count * sizeof(float));
        device->fill(memory[0].get(), 0xFF, need.reusable_bytes);
        plan.run(gemm);
        const double error = error_of(download<float>(there[2], count), given);
        worst = std::max(worst, error);
        EXPECT_LE(error, 1e-5) << fmt::format("{} at {}, variant {}", plan.name,
                                              to_string(given.size), variant);
      }
    }
  }

  void TearDown() override { RecordProperty("worst_error", fmt::format("{:.1e}", worst)); }

  std::mt19937 random{1};
  double worst = 0;
};

TEST_P(SplitKernel, MatchesPlainLoopsAtOddSizes) {
  for (int variant = 0; variant < 12; ++variant) {
    check(draw({testing::between(random, 1, 300), testing::between(random, 1, 300),
                testing::between(random, 1, 600)}),
          variant);
  }
  for (int variant = 0; variant < 4; ++variant) {
    check(draw({128, 128, 256}), variant);
    check(draw({1, 1, 1}), variant);
  }
}

TEST_P(SplitKernel, ABlockCanTakeManyTiles) { check(draw({1300, 1700, 72}), 3); }

TEST_P(SplitKernel, ALongDepthIsDividedIntoParts) {
  check(draw({131, 67, 1300}), 1);
  check(draw({200, 129, 1100}), 4);
}

TEST_P(SplitKernel, HoldsForTinyAndHugeInputs) {
  for (const auto& [of_a, of_b] :
       {std::pair{1e-15F, 1e-15F}, {1e15F, 1e15F}, {1e-15F, 1e15F}, {1e-33F, 1e36F}}) {
    Operands given = draw({40, 50, 300});
    for (float& value : given.a) value *= of_a;
    for (float& value : given.b) value *= of_b;
    check(given, 0);
    check(given, 3);
  }
}

TEST_P(SplitKernel, HoldsForRowsAndColumnsOfVeryDifferentScales) {
  Operands given = draw({62, 62, 300});
  const auto factor = [](std::int64_t line) {
    return line == 40 ? 0 : std::pow(10.0F, static_cast<float>(line % 31 - 15));
  };
  scale_lines(given.a, 300, factor);
  scale_lines(given.b, 300, factor);
  check(given, 0);
  check(given, 3);
}

TEST_P(SplitKernel, HoldsForLongSumsOfEitherOrOneSign) {
  check(draw({24, 40, 16'384}), 0);
  check(draw({24, 40, 16'384}, 0), 3);
  check(draw({24, 40, 16'384}, 0.99F), 2);
}

INSTANTIATE_TEST_SUITE_P(On, SplitKernel, ::testing::Values(DeviceKind::cuda),
                         [](const auto& test) { return name_of(test.param); });

}  // namespace
}  // namespace bench
