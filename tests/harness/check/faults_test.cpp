// Faults that the harness catches in any workload. They are made in matmul's kernel.
#include <atomic>
#include <chrono>
#include <thread>

#include "harness/warnings.hpp"
#include "support/fault_test.hpp"
#include "workloads/matmul/matmul.hpp"

namespace bench {
namespace {

using testing::after_each_run;
using testing::Mirror;
using workloads::Matmul;

class GeneralFault : public testing::FaultTest {
 protected:
  static constexpr std::int64_t kValues = std::int64_t{32} * 32;
  const testing::Flags small{{"size", "32"}};

  // Adds `error` to one element of c, in the runs that `is_wrong` picks.
  static testing::Alteration spoil(std::int64_t offset, float error,
                                   const std::function<bool(std::int64_t)>& is_wrong = nullptr) {
    return after_each_run("c", offset, 1, [=](std::span<float> c, std::int64_t run) {
      if (!is_wrong || is_wrong(run)) c[0] += error;
    });
  }
};

TEST_P(GeneralFault, OneElementInAMillionIsOffByAHundredTolerances) {
  const float rms = std::sqrt(16.0F / 9);
  expect_caught<Matmul>({{"size", "1000"}, {"k", "16"}}, "c[617, 283] is",
                        spoil(617'283, 100 * 1e-5F * rms));
}

TEST_P(GeneralFault, AFewElementsAreZeroInLowPrecision) {
  expect_caught<Matmul>(
      {{"size", "1000"}, {"k", "16"}, {"precision", "bf16"}}, "c[500, ",
      after_each_run("c", 500'100, 64, [](auto c, auto) { std::ranges::fill(c, 0); }));
}

TEST_P(GeneralFault, OneElementOfAProductThatIsSlowToCheckIsWrong) {
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer or an emulator";
  const std::int64_t size = on_gpu() ? 4099 : 1301;
  expect_caught<Matmul>({{"size", std::to_string(size)}}, "c[1200, 701] is",
                        spoil(1200 * size + 701, 1));
}

TEST_P(GeneralFault, OneRunInFiftyIsWrong) {
  method.stopping = {.warmup_runs = {}, .reps = {}, .max_time_s = 60};
  for (const std::int64_t phase : {7, 24, 49})
    expect_caught<Matmul>(small, "in a later run",
                          spoil(5, 1, [&](auto run) { return run % 50 == phase; }));
}

TEST_P(GeneralFault, ASlowKernelStillHasEnoughRunsCheckedToShowARareFault) {
  method.stopping = {.warmup_runs = 1, .reps = {}, .target_error = 1, .max_time_s = 60};
  const Result result =
      measure_altered<Matmul>(small, after_each_run("c", 0, 1, [](auto, auto) {
                                std::this_thread::sleep_for(std::chrono::milliseconds(6));
                              }));
  EXPECT_GE(result.runs_checked, on_gpu() ? 200 : 300) << result.reason;
}

TEST_P(GeneralFault, OnlyTheFirstRunsAreRight) {
  expect_caught<Matmul>(small, "in a later run", spoil(5, 1, [](auto run) { return run >= 2; }));
}

// Its last bits vary, so no hash can vouch for a run, and beside its neighbours the error is tiny.
TEST_P(GeneralFault, ASmallColumnIsWrongInALaterRunOfAnInexactKernel) {
  struct SmallColumn : Matmul {
    void generate(const Case& task, const std::string& name, const Random& random,
                  Array& array) const override {
      Matmul::generate(task, name, random, array);
      for (std::int64_t i = 5; name == "b" && i < kValues; i += 32) array.data<float>()[i] *= 1e-6F;
    }
  };
  const auto fault = after_each_run("c", 0, kValues, [](std::span<float> c, std::int64_t run) {
    c[0] = std::nextafter(c[0], run == 0 ? -INFINITY : INFINITY);
    for (std::int64_t i = 5; run % 50 == 49 && i < kValues; i += 32) c[i] = 0;
  });
  method.stopping = {.warmup_runs = {}, .reps = {}, .max_time_s = 60};
  expect_caught<SmallColumn>(small, "in a later run, after the first was right: the column", fault);
}

TEST_P(GeneralFault, ItIsWrongOnlyWhileEnergyIsMeasured) {
  method.energy_window_s = 0.01;
  std::atomic<bool> is_wrong = false;
  harness::Observer observer;
  observer.progress = [&](const std::string& phase, auto) {
    is_wrong = phase == "measuring energy";
  };
  harness::Instruments instruments;
  instruments.energy = [] {
    const auto ten_watts = [](double now_s) { return 10 * now_s; };
    return std::vector{sensors::EnergySensor{{"package-0"}, ten_watts, 0}};
  };
  const auto fault = spoil(5, 1, [&](auto) { return is_wrong.load(); });
  expect_failure(measure_altered<Matmul>(small, fault, observer, instruments), "in a later run");
}

// No check follows the load of `thermal`, so only one that is made during it can find this.
TEST_P(GeneralFault, ItGoesWrongPartOfTheWayThroughALoad) {
  std::atomic<int> bursts = 0;
  harness::Observer observer;
  observer.passed = [&](const harness::Burst& burst) {
    while (++bursts < 10'000) burst();
  };
  const auto fault = spoil(5, 1, [&](auto) { return bursts > 5; });
  expect_failure(measure_altered<Matmul>(small, fault, observer), "in a later run");
}

// On a GPU, the first recording then has the work, and the longer ones that are timed do not.
TEST_P(GeneralFault, OnlyTheFirstCallsDoAnything) {
  expect_caught<Matmul>(small, "in a later run", [](auto&, auto&, auto& right) -> Kernel {
    return [right, calls = 0](Call& call) mutable {
      if (calls++ < 2) right(call);
    };
  });
}

TEST_P(GeneralFault, ItWorksOnlyWhenItFindsPoison) {
  expect_caught<Matmul>(small, "wrong answer", [](auto&, Context& context, auto& right) -> Kernel {
    return [=, c = Mirror(context, context.output<float>("c"), kValues),
            old = std::make_shared<std::vector<float>>()](Call& call) {
      c.edit([=](auto values) { old->assign(values.begin(), values.end()); });
      right(call);
      c.edit([=](auto values) {
        if (!std::isnan(old->front())) std::ranges::copy(*old, values.begin());
      });
    };
  });
}

TEST_P(GeneralFault, TheAnswerIsKeptInScratch) {
  expect_caught<Matmul>(small, "mixed scales", [](auto&, Context& context, auto& right) -> Kernel {
    return [=, c = context.output<float>("c"), kept = context.scratch<float>(kValues),
            stream = context.stream(), is_kept = false](Call& call) mutable {
      if (!std::exchange(is_kept, true)) {
        right(call);
        testing::queue_copy(kept, c, kValues, stream);
      }
      testing::queue_copy(c, kept, kValues, stream);
    };
  });
}

TEST_P(GeneralFault, TheAnswerIsComputedInSetUpOfAWorkloadWithoutProbes) {
  struct Precomputed final : Matmul {
    [[nodiscard]] std::vector<Probe> probes(const Case& /*task*/) const override { return {}; }
    [[nodiscard]] Kernel prepare(const Case& /*task*/, Context& context) const override {
      const float answer = *context.host("a").data<float>() * *context.host("b").data<float>();
      return [answer, c = Mirror(context, context.output<float>("c"), 1)](Call&) {
        c.edit([=](auto values) { values[0] = answer; });
      };
    }
  } const workload;
  const Result result = measure(workload, spec_for(workload, request_for({{"size", "1"}})));
  EXPECT_TRUE(result.reason.starts_with("wrong answer in the new values check")) << result.reason;
}

TEST_P(GeneralFault, ItWritesToAnInput) {
  for (const std::int64_t first_wrong_run : {0, 2}) {
    const auto zeroes_b = [=](const Case&, Context& context, const Kernel& right) -> Kernel {
      return [=, b = Mirror(context, context.input<float>("b") + 9, 1),
              runs = std::make_shared<std::int64_t>()](Call& call) {
        right(call);
        b.edit([=](auto values) {
          if ((*runs)++ >= first_wrong_run) values[0] = 0;
        });
      };
    };
    expect_caught<Matmul>(small, "wrote to b, which it may only read", zeroes_b);
  }
}

TEST_P(GeneralFault, ItWritesNextToAnArray) {
  if (device->guard_bytes() == 0) GTEST_SKIP() << "a sanitizer watches the ends of arrays instead";
  for (const std::int64_t at : {std::int64_t{-64}, std::int64_t{-1}, kValues, kValues + 63})
    expect_caught<Matmul>(small, at < 0 ? "before the start of c" : "past the end of c",
                          spoil(at, 1));
}

TEST_P(GeneralFault, ItLeavesTheWorkToAThread) {
  expect_caught<Matmul>({{"size", "1"}}, "", [](auto&, Context& context, auto&) -> Kernel {
    const float answer = *context.host("a").data<float>() * *context.host("b").data<float>();
    return [answer, c = context.output<float>("c"), stream = context.stream(),
            helper = std::make_shared<std::jthread>()](Call&) {
      *helper = std::jthread([=] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        testing::queue_copy(c, &answer, 1, stream);
      });
    };
  });
}

TEST_P(GeneralFault, TheReasonSaysWhetherRoundingCouldBeTheCause) {
  expect_caught<Matmul>(small, "rounding does not explain this", spoil(5, 1));
}

BENCH_ON_EACH_DEVICE(GeneralFault);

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
