#include "kernels/gemm/cpu.hpp"

#include <fmt/core.h>

#include "kernels/common/cpu_onednn_names.hpp"
#include "kernels/gemm/cuda.hpp"
#include "model/append.hpp"
#include "support/devices.hpp"
#include "support/numbers.hpp"
#include "support/plain_tiles.hpp"

namespace bench {
namespace {

using kernels::Arithmetic;
using kernels::Gemm;
using kernels::GemmPlans;
using testing::between;

std::vector<double> multiply(const Gemm& gemm, const std::vector<float>& a,
                             const std::vector<float>& b) {
  std::vector<double> c(gemm.m * gemm.n);
  for (std::int64_t i = 0; i < gemm.m; ++i) {
    for (std::int64_t p = 0; p < gemm.k; ++p) {
      const double factor = a[gemm.transposed_a ? p * gemm.m + i : i * gemm.k + p];
      for (std::int64_t j = 0; j < gemm.n; ++j) {
        c[i * gemm.n + j] += factor * b[gemm.transposed_b ? j * gemm.k + p : p * gemm.n + j];
      }
    }
  }
  return c;
}

kernels::TypedGemm typed(const Gemm& gemm) {
  return {kernels::Element::float32, gemm, gemm.a, gemm.b, gemm.c};
}

struct DrawnProduct {
  Gemm gemm;
  std::vector<float> a;
  std::vector<float> b;
};

// Draws sizes of up to `most`, which is {m, n, k}, and operands of those sizes.
DrawnProduct draw_product(std::mt19937& random, const Shape& most) {
  Gemm gemm{};
  gemm.m = between(random, 1, most[0]);
  gemm.n = between(random, 1, most[1]);
  gemm.k = between(random, 1, most[2]);
  return {gemm, testing::uniform(random, gemm.m * gemm.k, -1, 1),
          testing::uniform(random, gemm.k * gemm.n, -1, 1)};
}

class GemmKernel : public testing::DeviceTest {
 protected:
  GemmPlans own_plans(const Gemm& gemm) {
    if constexpr (platform::kHasCuda) {
      if (on_gpu()) {
        GemmPlans plans = kernels::cuda::blocked_gemm_plans(gemm, device->stream());
        EXPECT_EQ(plans.empty(), gemm.m % 128 != 0);
        plans.push_back({"baseline", Arithmetic::fp32, [this](const Gemm& at) {
                           kernels::cuda::gemm_baseline(typed(at), device->stream());
                         }});
        return plans;
      }
    }
    const int threads = static_cast<int>(between(random, 1, 7));
    workspace = device->allocate(std::max(kernels::cpu::packed_workspace_bytes(gemm),
                                          kernels::cpu::block_workspace_bytes(threads)));
    GemmPlans plans = kernels::cpu::packed_gemm_plans(gemm, workspace.get(), threads);
    append(kernels::cpu::block_gemm_plans(gemm, workspace.get(), threads), plans);
    plans.push_back({"baseline", Arithmetic::fp32,
                     [=](const Gemm& at) { kernels::cpu::gemm_baseline(typed(at), threads); }});
    return plans;
  }

  GemmPlans library_plans(const Gemm& gemm, Arithmetic allowed) {
    if constexpr (platform::kHasCuda) {
      if (on_gpu()) {
        workspace = device->allocate(kernels::cuda::cublas_workspace_bytes(gemm, allowed));
        return kernels::cuda::cublas_gemm_plans(gemm, allowed, workspace.get(), device->stream());
      }
    }
    return kernels::cpu::onednn_gemm_plans(gemm, allowed);
  }

  // Every plan must be right, since any of them may turn out the fastest somewhere.
  void check(const Shape& size, const std::function<GemmPlans(const Gemm&)>& plans_for) {
    const std::int64_t m = size[0];
    const std::int64_t n = size[1];
    const float low = m * n < 16 ? 0 : -1;
    const auto a = testing::uniform(random, m * size[2], low, 1);
    const auto b = testing::uniform(random, size[2] * n, low, 1);
    const std::array there{upload(a), upload(b), device->allocate(m * n * sizeof(float))};
    for (const int transposes : {0, 1, 2, 3}) {
      const Gemm gemm{static_cast<float*>(there[0].get()),
                      static_cast<float*>(there[1].get()),
                      static_cast<float*>(there[2].get()),
                      m,
                      n,
                      size[2],
                      transposes / 2 == 1,
                      transposes % 2 == 1};
      const std::vector<double> expected = multiply(gemm, a, b);
      for (const kernels::GemmPlan& plan : plans_for(gemm)) {
        device->fill(gemm.c, 0xFF, m * n * sizeof(float));
        plan.run(gemm);
        const double tolerance = plan.arithmetic == Arithmetic::bf16   ? 1e-2
                                 : plan.arithmetic == Arithmetic::tf32 ? 1e-3
                                                                       : 1e-5;
        EXPECT_LE(testing::relative_error(download<float>(there[2], m * n).data(), expected),
                  tolerance)
            << fmt::format("{} at {}, transposes {}", plan.name, to_string(size), transposes);
      }
    }
  }

  void check_own() {
    const auto plans = [&](const Gemm& gemm) { return own_plans(gemm); };
    for (const Shape& size : {Shape{1, 1, 1},
                              {1, 1, 1031},
                              {1, 67, 3},
                              {67, 1, 3},
                              {12, 32, 256},
                              {13, 521, 257},
                              {101, 97, 263},
                              {2117, 3, 1027},
                              {2, 2119, 5},
                              {128, 64, 16},
                              {256, 192, 80},
                              {128, 256, 48}}) {
      check(size, plans);
    }
    for (int trial = 0; trial < 10; ++trial) {
      check({between(random, 1, 70), between(random, 1, 70), between(random, 1, 70)}, plans);
    }
  }

  void check_split(const kernels::cpu::TileUnit& unit, const Shape& size) {
    check(size, [&](const Gemm& gemm) {
      const int threads = static_cast<int>(between(random, 1, 7));
      workspace = device->allocate(kernels::cpu::block_workspace_bytes(threads));
      return kernels::cpu::split_gemm_plans(gemm, unit, workspace.get(), threads);
    });
  }

  std::mt19937 random{1};
  platform::Memory workspace;
};

TEST_P(GemmKernel, OurKernelsMatchPlainLoopsAtOddSizes) {
  if (on_gpu()) return check_own();
  testing::for_each_simd_target([&](const char* target) {
    SCOPED_TRACE(target);
    check_own();
  });
}

TEST_P(GemmKernel, SplitProductsMatchPlainLoopsWithAStandInForAmx) {
  if (on_gpu()) GTEST_SKIP() << "a GPU's split kernel has tests of its own";
  const kernels::cpu::TileUnit unit = testing::PlainTiles::unit();
  testing::for_each_simd_target([&](const char* target) {
    SCOPED_TRACE(target);
    check_split(unit, {37, 45, 70});
  });
  for (const Shape& size :
       {Shape{5, 7, 1}, {3, 30, 1100}, {1030, 9, 8}, {20, 530, 32}, {65, 129, 260}})
    check_split(unit, size);
}

TEST_P(GemmKernel, SplitProductsMatchPlainLoopsOnAmx) {
  const kernels::cpu::TileUnit* unit = kernels::cpu::amx_unit();
  if (on_gpu() || unit == nullptr) GTEST_SKIP() << "this device has no AMX";
  for (const Shape& size :
       {Shape{5, 7, 1}, {32, 32, 32}, {37, 45, 70}, {24, 40, 16'384}, {130, 530, 1030}})
    check_split(*unit, size);
}

TEST_P(GemmKernel, EveryLibraryPlanKeepsItsPrecision) {
  for (const Arithmetic allowed : {Arithmetic::fp32, Arithmetic::tf32, Arithmetic::bf16}) {
    const auto plans = [&](const Gemm& gemm) {
      GemmPlans found = library_plans(gemm, allowed);
      for (const auto& plan : found) EXPECT_LE(plan.arithmetic, allowed);
      if (!on_gpu() && gemm.m == 64) {
        EXPECT_EQ(found.empty(), !kernels::cpu::onednn::kGeneratesGemm);
      }
      return found;
    };
    for (const Shape& size : {Shape{16, 16, 1}, {37, 29, 53}, {64, 128, 256}, {131, 67, 257}}) {
      check(size, plans);
    }
    if (allowed != Arithmetic::fp32) continue;
    for (const Shape& size : {Shape{1, 1, 1}, {1, 67, 3}, {67, 1, 1031}}) check(size, plans);
  }
}

TEST_P(GemmKernel, TheGpusReferenceMatchesPlainLoopsAtOddSizes) {
  if (!on_gpu()) GTEST_SKIP() << "the CPU's has a test of its own";
  if constexpr (platform::kHasCuda) {
    for (int trial = 0; trial < 10; ++trial) {
      const auto [gemm, a, b] = draw_product(random, {140, 140, 100});
      std::vector<double> c(gemm.m * gemm.n, NAN);
      kernels::cuda::multiply_for_reference<float>(
          {a.data(), b.data(), gemm.n, c.data(), gemm.m, gemm.n, gemm.k}, between(random, 1, 50));
      EXPECT_LE(testing::relative_error(c.data(), multiply(gemm, a, b)), 1e-14) << trial;
    }
  }
}

// Each sum is a large term, many small ones that a plain float64 sum would lose, and the negative
// of the large one.
TEST_P(GemmKernel, TheReferenceForFloat64KeepsWhatFloat64Loses) {
  const Shape size{7, 19, 500};
  std::vector<double> a(size[0] * size[2], 1);
  std::vector<double> b(size[2] * size[1], 0x1p-60);
  std::fill_n(b.begin(), size[1], 3);
  std::fill_n(b.rbegin(), size[1], -3);
  const std::vector<double> expected(size[0] * size[1], static_cast<double>(size[2] - 2) * 0x1p-60);
  if constexpr (platform::kHasCuda) {
    if (on_gpu()) {
      std::vector<double> c(expected.size(), NAN);
      kernels::cuda::multiply_for_reference<double>(
          {a.data(), b.data(), size[1], c.data(), size[0], size[1], size[2]}, 90);
      EXPECT_EQ(c, expected);
      return;
    }
  }
  testing::for_each_simd_target([&](const char* target) {
    std::vector<double> high(expected.size());
    std::vector<double> low(expected.size());
    kernels::cpu::add_product_compensated(a.data(), b.data(), high.data(), low.data(), size[0],
                                          size[1], size[2]);
    EXPECT_EQ(high, expected) << target;
  });
}

TEST_P(GemmKernel, ThinProductsMatchPlainLoops) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU has such kernels";
  if constexpr (platform::kHasCuda) {
    if (!kernels::cuda::has_tensor_cores()) GTEST_SKIP() << "this GPU is older than Ampere";
    const auto plans = [&](const Gemm& gemm) {
      workspace = device->allocate(kernels::cuda::thin_workspace_bytes(gemm));
      GemmPlans found = kernels::cuda::thin_gemm_plans(gemm, workspace.get(), device->stream());
      EXPECT_FALSE(found.empty());
      return found;
    };
    for (const Shape& size : {Shape{1, 132, 128}, {260, 37, 516}, {131, 1028, 260}})
      check(size, plans);
  }
}

BENCH_ON_EACH_DEVICE(GemmKernel);

template <class Half>
void expect_conversions_to_agree(kernels::Element element) {
  std::mt19937 random(1);
  std::vector<float> values = testing::uniform(random, 1003, -1, 1);
  for (float& value : values) value = std::ldexp(value, static_cast<int>(between(random, -28, 18)));
  values[0] = 1 + 0x1p-11F;  // These are ties, for one type or the other.
  values[1] = 1 + 0x3p-8F;
  testing::for_each_simd_target([&](const char* target) {
    std::vector<Half> halves(values.size());
    std::vector<float> back(values.size());
    kernels::cpu::narrow(element, values.data(), halves.data(), std::ssize(values), 2);
    kernels::cpu::widen(element, halves.data(), back.data(), std::ssize(values), 2);
    for (std::size_t i = 0; i < values.size(); ++i)
      ASSERT_EQ(back[i], static_cast<float>(Half(values[i]))) << target << " " << values[i];
  });
}

TEST(HalfConversions, RoundToTheNearestAndOverflowToInfinity) {
  expect_conversions_to_agree<Float16>(kernels::Element::float16);
  expect_conversions_to_agree<BFloat16>(kernels::Element::bfloat16);
}

TEST(Float64Gemm, AddsTheProductAtOddSizes) {
  testing::for_each_simd_target([](const char* target) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 20; ++trial) {
      const auto [gemm, a, b] = draw_product(random, {40, 90, 300});
      std::vector<double> c(gemm.m * gemm.n, 1);
      kernels::cpu::add_product_in_float64(std::vector<double>(a.begin(), a.end()).data(),
                                           std::vector<double>(b.begin(), b.end()).data(), c.data(),
                                           gemm.m, gemm.n, gemm.k);
      std::vector<double> expected = multiply(gemm, a, b);
      for (double& value : expected) value += 1;
      EXPECT_LE(testing::relative_error(c.data(), expected), 1e-14) << target << " " << trial;
    }
  });
}

}  // namespace
}  // namespace bench
