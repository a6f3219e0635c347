#include "analysis/compare.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "analysis/change.hpp"
#include "support/results.hpp"

namespace bench::analysis {
namespace {

using testing::in_rounds;
using testing::made_up;
using testing::steady_at;
using testing::without_time;

Verdict verdict_of(const Statistics& before, const Statistics& after, double tolerance = 0.05,
                   std::size_t cases = 1) {
  return judge(independent_change(before, after), tolerance, cases);
}

TEST(Change, NeedsBothConfidenceAndSize) {
  const Statistics before = in_rounds({1, 1.001, 0.999, 1.002, 0.998});
  const Statistics slightly = in_rounds({1.03, 1.031, 1.029, 1.032, 1.028});
  EXPECT_EQ(verdict_of(before, slightly), Verdict::same);
  EXPECT_EQ(verdict_of(before, slightly, 0.02), Verdict::slower);
  EXPECT_EQ(verdict_of(slightly, before, 0.02), Verdict::faster);
  EXPECT_EQ(verdict_of(before, in_rounds({0.9, 1.9, 1.0, 1.7, 1.1})), Verdict::inconclusive);
}

TEST(Change, IsTheSameOnlyIfBothEndsAreWithinTheTolerance) {
  const auto verdict_with = [](double low, double high) {
    return judge({.ratio = 1.04, .ci95 = Interval{low, high}, .p_value = 0.001}, 0.05, 1);
  };
  EXPECT_EQ(verdict_with(1.03, 1.125), Verdict::inconclusive);
  EXPECT_EQ(verdict_with(0.94, 1.045), Verdict::inconclusive);
  EXPECT_EQ(verdict_with(0.96, 1.045), Verdict::same);
}

TEST(Change, AgreesWithWelchsTest) {
  // The logarithms are 0, 0.1, 0.2 and 0.3, 0.4, 0.5: t is 3.674, with 4 degrees of freedom.
  const Change change =
      independent_change(in_rounds({1, std::exp(0.1), std::exp(0.2)}),
                         in_rounds({std::exp(0.3), std::exp(0.4), std::exp(0.5)}));
  EXPECT_NEAR(change.p_value, 0.010656, 1e-5);
  EXPECT_NEAR(std::log(change.ci95->low), 0.3 - 0.22670, 1e-4);
  EXPECT_EQ(change.rounds, 3);
}

TEST(Change, ManySamplesFromOneProcessProveLittle) {
  std::vector<double> samples(1000);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = 1 + 0.3 * std::sin(i);
  const Statistics before = summarise(samples);
  for (double& sample : samples) sample *= 1.15;
  const Statistics after = summarise(samples);
  ASSERT_FALSE(before.ci95->overlaps(*after.ci95));
  EXPECT_EQ(verdict_of(before, after), Verdict::inconclusive);
  EXPECT_EQ(verdict_of(before, before), Verdict::same);
  EXPECT_EQ(verdict_of(steady_at(1), steady_at(1.15)), Verdict::slower);
  EXPECT_EQ(verdict_of(summarise(std::vector{1.0}), summarise(std::vector{1.15})),
            Verdict::inconclusive);
}

TEST(Change, ALargeSuiteRaisesNoMoreAlarms) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.08);
  const auto noisy = [&] {
    std::vector<double> rounds(5);
    for (double& round : rounds) round = std::exp(noise(random));
    return in_rounds(rounds);
  };
  int alarms = 0;
  for (int suite = 0; suite < 100; ++suite) {
    for (int i = 0; i < 50; ++i)
      alarms += verdict_of(noisy(), noisy(), 0.05, 50) == Verdict::slower ? 1 : 0;
  }
  EXPECT_LE(alarms, 3);
}

TEST(PairedChange, IsTheSignTest) {
  const std::vector<double> before{1, 2, 1, 2, 1, 2, 1, 2, 1, 2};
  std::vector<double> after = before;
  for (double& time : after) time *= 1.2;
  after[0] = 0.5;
  const Change change = paired_change(before, after);
  EXPECT_NEAR(change.ratio, 1.2, 1e-12);
  EXPECT_NEAR(change.p_value, 11.0 / 1024, 1e-12);
  EXPECT_NEAR(change.ci95->low, 1.2, 1e-12);
  EXPECT_FALSE(paired_change({1, 1, 1, 1, 1}, {9, 9, 9, 9, 9}).ci95);
}

// A core that switches between two speeds, sometimes within a pair, and a look after every pair.
TEST(PairedChange, LookingAgainAndAgainIsSafe) {
  std::mt19937 random(2);
  std::normal_distribution<double> noise(1, 0.01);
  std::bernoulli_distribution switches(0.15);
  const auto count_slower = [&](double slowdown) {
    int slower = 0;
    for (int trial = 0; trial < 300; ++trial) {
      std::vector<double> before;
      std::vector<double> after;
      bool busy = false;
      const auto next = [&] {
        return noise(random) * ((busy = busy != switches(random)) ? 1.6 : 1);
      };
      do {
        before.push_back(next());
        after.push_back(next() * slowdown);
      } while (before.size() < 60 && !is_clear(paired_change(before, after), 0.05, 7));
      slower += judge(paired_change(before, after), 0.05, 7) == Verdict::slower ? 1 : 0;
    }
    return slower;
  };
  EXPECT_EQ(count_slower(1), 0);
  EXPECT_GE(count_slower(1.15), 298);
}

std::vector<Verdict> verdicts_in(const Comparison& comparison) {
  std::vector<Verdict> verdicts;
  for (const ComparedCase& item : comparison.cases) verdicts.push_back(item.verdict);
  return verdicts;
}

TEST(Compare, MatchesByModelAndNotByOrderOrOrdinal) {
  Result other_model = made_up("cuda:0", 2, 2);
  other_model.spec.device.name = "another GPU";
  const Comparison found =
      compare({made_up("cuda:0", 1, 1), made_up("cuda:0", 2, 2), made_up("cpu:big", 1, 5)},
              {made_up("cpu:little", 1, 9), other_model, made_up("cuda:3", 1, 1.001)}, {});
  EXPECT_EQ(verdicts_in(found), (std::vector{Verdict::added, Verdict::added, Verdict::same,
                                             Verdict::missing, Verdict::missing}));
  EXPECT_EQ(found.matched, 1U);
  EXPECT_TRUE(found.passes());
}

TEST(Compare, TwoDevicesOfOneModelDoNotHideEachOther) {
  const std::vector before{made_up("cuda:0", 1, 1), made_up("cuda:1", 1, 1.2)};
  EXPECT_TRUE(compare(before, {made_up("cuda:0", 1, 1.2), made_up("cuda:1", 1, 1)}, {}).passes());
  EXPECT_EQ(verdicts_in(compare(before, {made_up("cuda:0", 1, 3), made_up("cuda:1", 1, 1)}, {})),
            (std::vector{Verdict::same, Verdict::slower}));
}

TEST(Compare, ParametersMatchInAnyOrderAndSpelling) {
  const Result before = made_up("cpu", {{"m", std::int64_t{1'000'000}}, {"x", 0.5}}, 1);
  const Result after = made_up("cpu", {{"x", 0.5}, {"unused", Value()}, {"m", 1e6}}, 2);
  EXPECT_EQ(verdicts_in(compare({before}, {after}, {})), std::vector{Verdict::slower});
}

TEST(Compare, OnlyANewFailureFails) {
  const Result good = made_up("cpu", 1, 1);
  const Result bad = without_time(good, Status::failed);
  EXPECT_FALSE(compare({good}, {bad}, {}).passes());
  EXPECT_FALSE(compare({}, {bad}, {}).passes());
  EXPECT_TRUE(compare({bad}, {bad}, {}).passes());
  EXPECT_FALSE(compare({bad}, {bad}, {.strict = true}).passes());
  EXPECT_EQ(verdicts_in(compare({bad}, {good}, {})), std::vector{Verdict::fixed});
  EXPECT_EQ(verdicts_in(compare({good}, {without_time(good, Status::skipped)}, {})),
            std::vector{Verdict::missing});
}

}  // namespace
}  // namespace bench::analysis
