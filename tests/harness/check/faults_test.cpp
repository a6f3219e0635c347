// Faults that the harness catches in any workload. They are made in matmul's kernel.
#include <chrono>
#include <thread>

#include "api/guard_bands.hpp"
#include "harness/warnings.hpp"
#include "support/fault_test.hpp"
#include "workloads/matmul/matmul.hpp"

namespace bench {
namespace {

using testing::after_each_run;
using workloads::Matmul;

class GeneralFault : public testing::FaultTest {
 protected:
  static constexpr std::int64_t kValues = std::int64_t{32} * 32;
  const testing::Flags small{{"size", "32"}};
};

TEST_P(GeneralFault, OneElementInAMillionIsOffByAHundredTolerances) {
  const float rms = std::sqrt(16.0F / 9);
  expect_caught<Matmul>(
      {{"size", "1000"}, {"k", "16"}}, "c[617, 283] is",
      after_each_run("c", [&](float* c, std::int64_t) { c[617'283] += 100 * 1e-5F * rms; }));
}

TEST_P(GeneralFault, AFewElementsAreZeroInLowPrecision) {
  expect_caught<Matmul>(
      {{"size", "1000"}, {"k", "16"}, {"precision", "bf16"}}, "c[500, ",
      after_each_run("c", [](float* c, std::int64_t) { std::fill_n(c + 500'100, 64, 0); }));
}

TEST_P(GeneralFault, OneElementOfAProductThatIsSlowToCheckIsWrong) {
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer";
  expect_caught<Matmul>({{"size", "1301"}}, "c[700, 701] is",
                        after_each_run("c", [](float* c, std::int64_t) { c[700 * 1301 + 701]++; }));
}

TEST_P(GeneralFault, OneRunInFiftyIsWrong) {
  method.stopping = {.warmup_runs = {}, .reps = {}, .max_time_s = 60};
  for (const std::int64_t phase : {7, 24, 49}) {
    expect_caught<Matmul>(small, "in a later run", after_each_run("c", [&](float* c, auto run) {
                            if (run % 50 == phase) c[5]++;
                          }));
  }
}

TEST_P(GeneralFault, OnlyTheFirstRunsAreRight) {
  expect_caught<Matmul>(small, "in a later run", after_each_run("c", [](float* c, auto run) {
                          if (run >= 2) c[5]++;
                        }));
}

TEST_P(GeneralFault, ItWorksOnlyWhenItFindsPoison) {
  expect_caught<Matmul>(small, "wrong answer", [](auto&, Context& context, auto& right) -> Kernel {
    return [=, c = context.output<float>("c")](Call& call) {
      if (std::isnan(c[0])) right(call);
    };
  });
}

TEST_P(GeneralFault, TheAnswerIsKeptInScratch) {
  expect_caught<Matmul>(small, "mixed scales", [](auto&, Context& context, auto& right) -> Kernel {
    return [=, c = context.output<float>("c"), kept = context.scratch<float>(kValues),
            is_kept = false](Call& call) mutable {
      if (!std::exchange(is_kept, true)) {
        right(call);
        std::copy_n(c, kValues, kept);
      }
      std::copy_n(kept, kValues, c);
    };
  });
}

TEST_P(GeneralFault, TheAnswerIsComputedInSetUpOfAWorkloadWithoutProbes) {
  struct Precomputed final : Matmul {
    [[nodiscard]] std::vector<Probe> probes(const Case& /*task*/) const override { return {}; }
    [[nodiscard]] Kernel prepare(const Case& /*task*/, Context& context) const override {
      const float answer = *context.input<float>("a") * *context.input<float>("b");
      return [answer, c = context.output<float>("c")](Call&) { *c = answer; };
    }
  } const workload;
  const Result result = measure(workload, spec_for(workload, request_for({{"size", "1"}})));
  EXPECT_TRUE(result.reason.starts_with("wrong answer in the new values check")) << result.reason;
}

TEST_P(GeneralFault, ItWritesToAnInput) {
  expect_caught<Matmul>(small, "wrote to b, which it may only read",
                        [](auto&, Context& context, auto& right) -> Kernel {
                          return
                              [=, b = const_cast<float*>(context.input<float>("b"))](Call& call) {
                                b[9] = 0;
                                right(call);
                              };
                        });
}

TEST_P(GeneralFault, ItWritesNextToAnArray) {
  if (kGuardBytes == 0) GTEST_SKIP() << "the sanitizer watches the ends of arrays instead";
  for (const std::int64_t at : {std::int64_t{-64}, std::int64_t{-1}, kValues, kValues + 63}) {
    expect_caught<Matmul>(small, at < 0 ? "before the start of c" : "past the end of c",
                          after_each_run("c", [at](float* c, std::int64_t) { c[at] = 0; }));
  }
}

TEST_P(GeneralFault, ItLeavesTheWorkToAThread) {
  expect_caught<Matmul>({{"size", "1"}}, "", [](auto&, Context& context, auto&) -> Kernel {
    return [a = context.input<float>("a"), b = context.input<float>("b"),
            c = context.output<float>("c"), helper = std::make_shared<std::jthread>()](Call&) {
      *helper = std::jthread([=] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        *c = *a * *b;
      });
    };
  });
}

TEST_P(GeneralFault, TheReasonSaysWhetherRoundingCouldBeTheCause) {
  expect_caught<Matmul>(small, "rounding does not explain this",
                        after_each_run("c", [](float* c, std::int64_t) { c[5]++; }));
}

BENCH_ON_THE_CPU(GeneralFault);

TEST(SpeedWarning, ATimeFarUnderWhatTheCeilingsAllowIsDoubted) {
  Result result;
  result.bound.emplace().by = Limit::arithmetic;
  result.bound->share = 1.1;
  EXPECT_FALSE(harness::speed_warning(result).has_value());
  result.bound->share = 10;
  EXPECT_EQ(harness::speed_warning(result).value().code, "too-fast");
}

}  // namespace
}  // namespace bench
