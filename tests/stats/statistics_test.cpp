#include "stats/statistics.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "text/suggest.hpp"
#include "text/units.hpp"

namespace bench {
namespace {

std::vector<double> one_to(std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

TEST(Statistics, MatchesKnownValues) {
  const Statistics stats = summarise(one_to(100));
  EXPECT_DOUBLE_EQ(stats.median, 50.5);
  EXPECT_DOUBLE_EQ(stats.mean, 50.5);
  EXPECT_NEAR(*stats.std, 29.011492, 1e-6);
  EXPECT_DOUBLE_EQ(*stats.p99, 99.01);
  EXPECT_EQ(stats.ci95->low, 40);  // The ranks in tables of the sign test.
  EXPECT_EQ(stats.ci95->high, 61);
}

TEST(Statistics, OneSampleLeavesItsScatterUnknown) {
  const Statistics stats = summarise(one_to(1));
  EXPECT_EQ(stats.median, 1);
  EXPECT_FALSE(stats.std || stats.ci95 || stats.p99 || stats.spread() || stats.relative_error());
}

TEST(Statistics, P99NeedsAHundredUnbatchedSamples) {
  EXPECT_FALSE(summarise(one_to(99)).p99);
  EXPECT_FALSE(summarise(one_to(500), 2).p99);
}

TEST(Statistics, UsesEverySampleButStoresAThousand) {
  const Statistics stats = summarise(one_to(5000));
  EXPECT_EQ(stats.count, 5000);
  EXPECT_EQ(stats.max, 5000);
  ASSERT_EQ(stats.samples.size(), 1000);
  EXPECT_EQ(stats.samples[999], 4996);
}

TEST(Statistics, TheIntervalHoldsTheMedianOfSkewedSamples) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> time(0, 0.3);
  for (const std::size_t count : {2, 4, 6, 9, 17, 100}) {
    int held = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::vector<double> samples(count);
      for (double& sample : samples) sample = time(random);
      held += summarise(samples).ci95->overlaps({1, 1}) ? 1 : 0;
    }
    EXPECT_GE(held, 1870) << count << " samples";
  }
}

TEST(Statistics, DriftIsATrendAndNotScatter) {
  std::vector<double> samples(90);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = i % 2 == 0 ? 1 : 1.5;
  EXPECT_FALSE(drift(samples));
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = i < 45 ? 1 : 1.1;
  EXPECT_NEAR(drift(samples).value_or(0), 0.1, 1e-12);
}

TEST(Text, UnitsScaleAndRoundTogether) {
  EXPECT_EQ(format_duration(5.049e-3), "5.05 ms");
  EXPECT_EQ(format_duration(0.99996e-3), "1.00 ms");
  EXPECT_EQ(format_duration(99.96e-6), "100 µs");
  EXPECT_EQ(format_duration(4.2e-8), "42.0 ns");
  EXPECT_EQ(format_duration(1234.5), "1234 s");
  EXPECT_EQ(format_scaled(999.7e9, "FLOP/s"), "1.00 TFLOP/s");
}

TEST(Text, SuggestsOnlyWhatIsClose) {
  EXPECT_EQ(closest("matmull", {"decay", "matmul"}), "matmul");
  EXPECT_EQ(closest("DECYA", {"decay", "matmul"}), "decay");
  EXPECT_EQ(closest("train", {"decay", "matmul"}), "");
}

}  // namespace
}  // namespace bench
