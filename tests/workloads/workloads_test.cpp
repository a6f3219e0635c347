#include "platform/cpu/host.hpp"
#include "support/workload_test.hpp"
#include "workloads/decay/decay.hpp"
#include "workloads/matmul/matmul.hpp"

namespace bench {
namespace {

using testing::Flags;

class BuiltIn : public testing::WorkloadTest {
 protected:
  workloads::Decay decay;
  workloads::Matmul matmul;
};

TEST_P(BuiltIn, DecayMatchesItsGoldenCases) {
  for (const char* name : {"decay-long-memory", "decay-periodic", "decay-ragged"}) {
    check_golden(decay, name, {}, 1e-5);
  }
  check_golden(decay, "decay-ragged", {{"observe_every", "1"}}, 1e-5);
  check_golden(decay, "decay-long-memory", {{"observe_every", "700"}}, 1e-5);
}

TEST_P(BuiltIn, MatmulMatchesItsGoldenCase) {
  for (const char* transpose : {"nn", "nt", "tn", "tt"}) {
    for (const auto& [precision, tolerance] :
         {std::pair{"fp32", 1e-5}, {"tf32", 1e-3}, {"bf16", 1e-2}}) {
      check_golden_with_every_candidate(
          matmul, "matmul-ragged", {{"transpose", transpose}, {"precision", precision}}, tolerance);
    }
  }
}

TEST_P(BuiltIn, MatmulIsRightInEveryTypeAndLayout) {
  std::mt19937 random(3);
  const auto size = [&](int most) { return std::to_string(testing::between(random, 1, most)); };
  for (const char* dtype : {"float64", "float16", "bfloat16"}) {
    for (const char* transpose : {"nn", "nt", "tn", "tt"}) {
      const Flags flags{{"dtype", dtype},
                        {"transpose", transpose},
                        {"m", size(230)},
                        {"n", size(300)},
                        {"k", size(300)}};
      expect_every_form_ok(matmul, flags);
    }
    for (const Impl impl : impls()) expect_ok(matmul, {{"dtype", dtype}, {"size", "1"}}, impl);
  }
}

TEST_P(BuiltIn, MatmulWithLessAccuracyAllowedKeepsTheMoreAccuratePlans) {
  std::int64_t fewest = 0;
  for (const char* precision : {"fp32", "split", "tf32", "bf16"}) {
    const Result result =
        expect_ok(matmul, {{"m", "16"}, {"size", "256"}, {"precision", precision}});
    const std::int64_t candidates = result.choices.value_or(Choices()).candidates.at(0);
    EXPECT_GE(candidates, fewest + (on_gpu() ? 1 : 0)) << precision;
    fewest = candidates;
  }
}

TEST_P(BuiltIn, TheSmallestSizesPassTheirChecks) {
  for (const Impl impl : impls()) {
    expect_ok(decay, {{"batch", "1"}, {"rows", "1"}, {"cols", "1"}, {"steps", "1"}}, impl);
    expect_ok(matmul, {{"size", "1"}, {"precision", "bf16"}}, impl);
    expect_ok(matmul, {{"size", "1"}, {"k", "997"}, {"precision", "tf32"}}, impl);
  }
}

TEST_P(BuiltIn, DecayPassesWhenItFadesToNothingAndOverAMillionSteps) {
  const Flags small{{"batch", "2"}, {"rows", "3"}, {"cols", "5"}};
  for (Flags flags :
       {Flags{{"period", "1"}}, Flags{{"steps", "1000000"}}, Flags{{"steps", "32768"}}}) {
    flags.insert(small.begin(), small.end());
    EXPECT_EQ(expect_ok(decay, flags).checks.size(), 2);
  }
}

TEST_P(BuiltIn, DecayTracesTheFirstElement) {
  for (const Impl impl : impls()) {
    const Result result = expect_ok(decay,
                                    {{"batch", "2"},
                                     {"rows", "2"},
                                     {"cols", "2"},
                                     {"steps", "4"},
                                     {"lambda", "0.5"},
                                     {"lambda_spread", "0"},
                                     {"trace", "true"}},
                                    impl);
    const auto& trace = std::get<std::vector<double>>(result.metrics.at("trace"));
    const double start = 2 * Random(0, "state").uniform(0) - 1;
    const std::vector expected{start / 2, start / 4, start / 8 + 1, start / 16 + 0.5};
    ASSERT_EQ(trace.size(), 4);
    EXPECT_LE(testing::relative_error(trace.data(), expected), 1e-6);
  }
}

// On a GPU, this reference takes several panels in each direction, of which the last is ragged.
TEST_P(BuiltIn, ALargeProductIsCheckedWholly) {
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer or an emulator";
  method.stopping = {0, 1};
  const Flags flags = on_gpu() ? Flags{{"m", "2111"}, {"n", "8219"}, {"k", "2063"}}
                               : Flags{{"m", "1301"}, {"n", "1303"}, {"k", "1307"}};
  const Result result = expect_ok(matmul, flags);
  for (const Check& check : result.checks) EXPECT_EQ(check.coverage, 1);
  if (on_gpu())
    expect_ok(matmul, {{"m", "2111"}, {"n", "1001"}, {"k", "2063"}, {"dtype", "float64"}});
}

TEST_P(BuiltIn, DecayHandlesMoreThanTwoBillionElements) {
  constexpr std::int64_t kNeededBytes = 40'000'000'000;
  if (!on_gpu()) GTEST_SKIP() << "too slow on a CPU";
  if (std::min(device->free_bytes(), platform::free_host_bytes(kDefaultSysfsRoot)) < kNeededBytes) {
    GTEST_SKIP() << "needs 40 GB free on the GPU and the host";
  }
  method.stopping = {0, 1};
  // One long pass and one short, so that both tuned kernels run.
  const Flags flags{{"batch", "2051"},
                    {"rows", "1024"},
                    {"cols", "1025"},
                    {"steps", "43"},
                    {"observe_every", "40"}};
  for (const Impl impl : impls()) EXPECT_EQ(expect_ok(decay, flags, impl).checks.at(0).coverage, 1);
}

BENCH_ON_EACH_DEVICE(BuiltIn);

}  // namespace
}  // namespace bench
