#include "harness/sampler.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "harness/warnings.hpp"
#include "stats/statistics.hpp"

namespace bench::harness {
namespace {

/// A clock on which a run that starts at time t takes `script(t)`.
class ScriptedWatch final : public Stopwatch {
 public:
  explicit ScriptedWatch(std::function<double(double)> script) : script_(std::move(script)) {}

  double time_runs(std::int64_t runs) override {
    clock_s += untimed_s;
    const double before_s = clock_s;
    for (std::int64_t run = 0; run < runs; ++run) clock_s += script_(clock_s);
    clock_s += overhead_s;
    return clock_s - before_s;
  }
  double now_s() override { return clock_s; }
  [[nodiscard]] double shortest_sample_s() const override { return shortest_s; }

  Statistics measure(const StoppingRule& rule = {}) {
    const Sampling sampling = sample(*this, rule, time_runs(1));
    warmup_runs = sampling.warmup_runs;
    Statistics stats = summarise(sampling.samples_s, sampling.runs_per_sample);
    for (const Warning& warning : timing_warnings(stats, rule)) warnings += warning.code;
    return stats;
  }

  double clock_s = 0;
  double shortest_s = 1e-5;
  double overhead_s = 0;
  double untimed_s = 0;
  std::int64_t warmup_runs = 0;
  std::string warnings;

 private:
  std::function<double(double)> script_;
};

std::function<double(double)> steady(double run_s) {
  return [run_s](double) { return run_s; };
}

std::function<double(double)> noisy(double run_s, double sigma) {
  return [=, random = std::mt19937(1)](double) mutable {
    return run_s * std::lognormal_distribution<double>(0, sigma)(random);
  };
}

TEST(Sampler, ASteadyKernelStopsEarly) {
  ScriptedWatch watch(steady(1e-3));
  const Statistics stats = watch.measure();
  EXPECT_NEAR(stats.median, 1e-3, 1e-12);
  EXPECT_GE(stats.count, kFewestSamples);
  EXPECT_LT(watch.clock_s, 0.4);
  EXPECT_EQ(watch.warnings, "");
}

TEST(Sampler, AClockThatIsSlowForItsFirst150msLeavesNoTrace) {
  for (const double run_s : {1e-7, 1e-5, 1e-3, 2e-2}) {
    for (const double slowdown : {1.1, 3.0}) {
      ScriptedWatch watch([=](double t) { return t < 0.15 ? slowdown * run_s : run_s; });
      EXPECT_NEAR(watch.measure().max / run_s, 1, 1e-6) << run_s;
      EXPECT_EQ(watch.warnings, "");
    }
  }
}

TEST(Sampler, WarmUpOutlastsALongRamp) {
  ScriptedWatch watch([](double t) { return 1e-3 * std::max(1.0, 2 - t); });
  EXPECT_NEAR(watch.measure().max, 1e-3, 1e-9);
}

TEST(Sampler, NoiseTakesMoreSamplesUntilTheTargetIsMet) {
  ScriptedWatch watch(noisy(1e-3, 0.1));
  const Statistics stats = watch.measure();
  EXPECT_LE(*stats.relative_error(), 0.01);
  EXPECT_GT(stats.count, 300);
  EXPECT_LT(watch.clock_s, 2.5);

  ScriptedWatch relaxed(noisy(1e-3, 0.1));
  EXPECT_LT(relaxed.measure({.warmup_runs = {}, .reps = {}, .target_error = 0.05}).count, 150);
}

TEST(Sampler, HopelessNoiseStopsInTimeWithAWarning) {
  ScriptedWatch watch(noisy(1e-2, 0.5));
  watch.measure();
  EXPECT_NEAR(watch.clock_s, 3, 0.05);
  EXPECT_EQ(watch.warnings, "noise");
}

TEST(Sampler, EndlessDriftIsReported) {
  ScriptedWatch watch([](double t) { return 1e-3 * std::exp(t); });
  watch.measure();
  EXPECT_NE(watch.warnings.find("drift"), std::string::npos);
  EXPECT_LT(watch.clock_s, 3.01);
}

TEST(Sampler, SlowRunsStayWithinTheTimeAllowed) {
  ScriptedWatch watch(steady(0.7));
  EXPECT_EQ(watch.measure().count, 2);
  EXPECT_LE(watch.clock_s, 3);
  EXPECT_EQ(watch.warnings, "few-samples");
}

TEST(Sampler, ShortRunsAreBatchedUntilTheClocksOverheadVanishes) {
  for (const StoppingRule& rule : {StoppingRule{}, StoppingRule{0, 10}}) {
    ScriptedWatch watch([](double t) { return t == 0 ? 5e-3 : 2e-6; });
    watch.shortest_s = 1e-3;
    watch.overhead_s = 6e-6;
    const Statistics stats = watch.measure(rule);
    EXPECT_EQ(stats.runs_per_sample, 512);
    EXPECT_NEAR(stats.median, 2e-6, 2e-8);
    EXPECT_FALSE(stats.p99);
  }
}

TEST(Sampler, ColdRunsAreNotBatchedAndTheirEvictionUsesUpTime) {
  ScriptedWatch watch(noisy(1e-6, 0.5));
  watch.shortest_s = 0;
  watch.untimed_s = 0.01;
  EXPECT_EQ(watch.measure().runs_per_sample, 1);
  EXPECT_NEAR(watch.clock_s, 3, 0.02);
}

TEST(Sampler, FixedCountsOverrideTheTimeAllowed) {
  ScriptedWatch watch(steady(1));
  EXPECT_EQ(watch.measure({4, 12}).count, 12);
  EXPECT_EQ(watch.warmup_runs, 4);
  EXPECT_EQ(watch.clock_s, 16);
}

TEST(Sampler, ARunThatFillsTheTimeAllowedIsMadeOnce) {
  EXPECT_TRUE(first_run_suffices({}, 3.5, 1e-5));
  EXPECT_FALSE(first_run_suffices({}, 1.0, 1e-5));
  EXPECT_FALSE(first_run_suffices({{}, 5}, 3.5, 1e-5));
  EXPECT_FALSE(first_run_suffices({2, {}}, 3.5, 1e-5));
  EXPECT_TRUE(first_run_suffices({0, 1}, 0.1, 1e-5));
  EXPECT_FALSE(first_run_suffices({0, 1}, 1e-7, 1e-5));
}

}  // namespace
}  // namespace bench::harness
