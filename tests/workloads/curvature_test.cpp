#include "workloads/curvature/curvature.hpp"

#include <fmt/core.h>

#include <numeric>

#include "kernels/gemm/cuda.hpp"
#include "platform/cuda/cuda.hpp"
#include "support/workload_test.hpp"
#include "workloads/common.hpp"
#include "workloads/curvature/reference.hpp"

namespace bench {
namespace {

kernels::Network draw_network(std::mt19937& random, std::int64_t widest, std::int64_t most_rows) {
  const bool recurrent = testing::between(random, 0, 1) == 1;
  Shape widths(testing::between(random, 2, 5));
  for (std::int64_t& width : widths)
    width = testing::between(random, 0, 3) == 0 ? 1 : testing::between(random, 2, widest);
  return {widths, recurrent, testing::between(random, 1, most_rows),
          recurrent ? testing::between(random, 1, 5) : 1};
}

// A small network with random inputs and weights.
struct SmallNetwork {
  explicit SmallNetwork(std::mt19937& random)
      : network(draw_network(random, 4, 3)),
        count(kernels::Connections(network).parameters),
        inputs(testing::uniform(random, network.rows() * network.widths.front(), -1, 1)) {
    const std::vector<float> drawn = testing::uniform(random, count, -2, 2);
    weights.assign(drawn.begin(), drawn.end());
  }

  [[nodiscard]] workloads::ReferenceNetwork moved(std::int64_t parameter = 0, double by = 0) const {
    std::vector<double> changed = weights;
    changed[parameter] += by;
    return {network, inputs.data(), changed};
  }

  kernels::Network network;
  std::int64_t count;
  std::vector<float> inputs;
  std::vector<double> weights;
};

double inner(const std::vector<float>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

TEST(CurvatureReference, AgreesWithAJacobianFromFiniteDifferences) {
  constexpr double kStep = 1e-5;
  constexpr double kDamping = 1e-3;
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const SmallNetwork small(random);
    const std::vector<float> v = testing::uniform(random, small.count, -1, 1);
    std::vector<std::vector<double>> columns;
    std::vector<double> jv(small.moved().outputs().size());
    for (std::int64_t p = 0; p < small.count; ++p) {
      std::vector<double>& column = columns.emplace_back(small.moved(p, kStep).outputs());
      const std::vector<double> below = small.moved(p, -kStep).outputs();
      for (std::size_t i = 0; i < jv.size(); ++i) {
        column[i] = (column[i] - below[i]) / (2 * kStep);
        jv[i] += column[i] * v[p];
      }
    }
    std::vector<double> expected(small.count);
    for (std::int64_t p = 0; p < small.count; ++p) {
      expected[p] = std::inner_product(jv.begin(), jv.end(), columns[p].begin(), 0.0) /
                        static_cast<double>(small.network.batch) +
                    kDamping * v[p];
    }
    EXPECT_LT(testing::relative_error(small.moved().product(v.data(), kDamping).data(), expected),
              1e-7)
        << trial;
  }
}

TEST(CurvatureReference, IsSymmetricAndPositiveSemiDefinite) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    const SmallNetwork small(random);
    const std::vector<float> u = testing::uniform(random, small.count, -1, 1);
    const std::vector<float> v = testing::uniform(random, small.count, -1, 1);
    const std::vector<double> gu = small.moved().product(u.data(), 0);
    const std::vector<double> gv = small.moved().product(v.data(), 0);
    const double size = inner(u, gu) + inner(v, gv);
    EXPECT_NEAR(inner(u, gv), inner(v, gu), 1e-12 * size) << trial;
    EXPECT_GT(inner(v, gv), 0) << trial;
    EXPECT_LE(inner(u, gv) * inner(u, gv), inner(u, gu) * inner(v, gv) + 1e-12 * size * size)
        << trial;
  }
}

class CurvatureKernel : public testing::WorkloadTest {
 protected:
  CurvatureKernel() { method.stopping = {.warmup_runs = 0, .reps = 1}; }

  static testing::Flags flags_for(const kernels::Network& network, const char* precision = "fp32") {
    return {{"net", network.recurrent ? "rnn" : "ff"},
            {"shape", workloads::format_widths(network.widths)},
            {"batch", std::to_string(network.batch)},
            {"steps", std::to_string(network.steps)},
            {"precision", precision}};
  }

  void check_all(const kernels::Network& network, const char* precision = "fp32") {
    expect_every_form_ok(workload, flags_for(network, precision));
  }

  static std::vector<const char*> precisions() {
    return on_gpu() ? std::vector{"fp32", "split"} : std::vector{"fp32"};
  }

  // The fused forms come right after the one by layers, in the order of their precisions.
  void check_fused(const std::string& algorithm, const kernels::Network& network) {
    for (const std::int64_t chosen : {1, 2}) {
      method.choices = {chosen};
      const Result result = expect_ok(workload, flags_for(network, precisions()[chosen - 1]));
      if (chosen == 1) {
        EXPECT_EQ(std::get<std::string>(result.metrics.at("algorithm")), algorithm);
      }
    }
  }

  workloads::Curvature workload;
};

TEST_P(CurvatureKernel, MatchesTheGoldenCases) {
  for (const char* name : {"ff", "ff-deep", "rnn", "rnn-deep"})
    check_golden_with_every_candidate(workload, std::string("curvature-") + name, {}, 1e-5, 1e-6);
}

TEST_P(CurvatureKernel, TheSmallestSizesAreRight) {
  check_all({{1, 1, 1, 1}, false, 9, 1});
  check_all({{1, 1, 1}, true, 9, 4});
  check_all({{1, 6, 1}, true, 5, 1});
  check_all({{1, 6, 6, 1}, false, 1, 1});
  check_all({{2, 6, 3}, true, 1, 3});
  check_all({{3, 2}, true, 2, 2});
}

TEST_P(CurvatureKernel, SeededNetworksAreRight) {
  std::mt19937 random(3);
  const auto check = [&](int trials) {
    for (int trial = 0; trial < trials; ++trial)
      check_all(draw_network(random, 55, testing::kSlowBuild ? 11 : 37));
  };
  if (on_gpu()) return check(12);
  testing::for_each_simd_target([&](const char* target) {
    SCOPED_TRACE(target);
    check(testing::kSlowBuild ? 1 : 4);
  });
}

TEST_P(CurvatureKernel, EveryWidthOfRecurrenceIsRight) {
  method.choices = {0};
  for (const char* precision : precisions()) {
    for (const std::int64_t width : {32, 33, 96, 128, 129, 192, 193, 256, 257}) {
      if (width > 193 && !on_gpu()) break;
      expect_ok(workload,
                flags_for({{1, width, 1}, true, testing::kSlowBuild ? 2 : 11, 6}, precision));
    }
  }
}

// A walk adds the terms of a single input or output itself, and otherwise finds them in memory.
TEST_P(CurvatureKernel, WalksBesideNarrowAndWideLayersAreRight) {
  method.choices = {0};
  for (const char* precision : precisions()) {
    for (const Shape& widths : {Shape{3, 20, 1}, {1, 20, 3}, {1, 1, 20, 1, 1}, {1, 20, 20, 1}})
      expect_ok(workload, flags_for({widths, true, 11, 4}, precision));
  }
}

TEST_P(CurvatureKernel, FusedWalksAreRight) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU has this form";
  for (const std::int64_t width : {1, 31, 64, 65, 128})
    check_fused("fused walks", {{1, width, 1}, true, 11, 6});
  check_fused("fused walks", {{1, 40, 1}, true, 1, 1});
  // The gradient goes to memory more than once in a walk, and a block has several tiles.
  check_fused("fused walks", {{1, 5, 1}, true, 3, 131});
  check_fused("fused walks", {{1, 5, 1}, true, 2121, 2});
}

TEST_P(CurvatureKernel, FusedProductsAreRight) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU has this form";
  if constexpr (platform::kHasCuda) {
    if (!kernels::cuda::has_tensor_cores()) GTEST_SKIP() << "Turing has too little shared memory";
  }
  check_fused("fused products", {{1, 64, 64, 1}, false, 64, 1});
  check_fused("fused products", {{1, 129, 323, 1}, false, 191, 1});
  check_fused("fused products", {{1, 260, 65, 1}, false, 385, 1});
}

TEST_P(CurvatureKernel, LongRowsAroundLayersOfWidthOneAreRight) {
  method.choices = {0};
  expect_ok(workload, flags_for({{3, 516, 1}, false, 3, 1}));
  expect_ok(workload, flags_for({{1, 1028, 1, 1, 512, 1, 512}, false, 2, 1}));
  expect_ok(workload, flags_for({{600, 1, 513, 1}, false, 2, 1}));
  expect_ok(workload, flags_for({{512, 1, 1}, true, 3, 2}));
}

BENCH_ON_EACH_DEVICE(CurvatureKernel);

class CurvatureWorkload : public CurvatureKernel {};

TEST_P(CurvatureWorkload, DeepNetworksAndLongBatchesAreRight) {
  check_all({Shape(20, 3), true, 3, 2});
  check_all({{2, 4, 1}, false, testing::kSlowBuild ? 600 : 20'011, 1});
}

TEST_P(CurvatureWorkload, TheSumsOfAMillionRowsStayAccurate) {
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer or an emulator";
  for (const std::int64_t chosen : {0, 1, 2}) {
    method.choices = {chosen};
    for (const kernels::Network& network :
         {kernels::Network{{1, 1}, false, 1'000'000, 1}, {{1, 1, 1}, true, 2048, 512}}) {
      const Result result = expect_ok(workload, flags_for(network));
      EXPECT_LT(result.checks.at(0).error.value_or(1), 1e-5) << chosen;
    }
  }
}

TEST_P(CurvatureWorkload, WideLayersKeepEveryPrecision) {
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer or an emulator";
  for (const char* precision : {"fp32", "split", "tf32"}) {
    check_all({{3, 256, 128, 2}, false, 128, 1}, precision);
    check_all({{17, 201, 19}, true, 21, 3}, precision);
    check_all({{2, 131, 1}, true, 13, 20}, precision);
    if (on_gpu()) check_all({{1, 100, 1}, true, 130, 12}, precision);
    if (!on_gpu()) return;
  }
}

TEST_P(CurvatureWorkload, EachRunHasAnotherDirection) {
  const CaseSpec spec = spec_for(workload, request_for(flags_for({{1, 4, 1}, false, 2, 1})));
  harness::Observer observer;
  bool differ = false;
  observer.outputs = [&](const harness::Outputs& outputs) {
    const auto* gv = outputs.at("Gv")->data<float>();
    const std::int64_t count = outputs.at("Gv")->shape()[1];
    differ = !std::equal(gv, gv + count, gv + count);
  };
  EXPECT_EQ(measure(workload, spec, {}, observer).status, Status::ok);
  EXPECT_TRUE(differ);
}

BENCH_ON_EACH_DEVICE(CurvatureWorkload);

}  // namespace
}  // namespace bench
