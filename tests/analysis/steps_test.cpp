#include "analysis/steps.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace bench::analysis {
namespace {

using Places = std::vector<std::size_t>;

Places step_places(const std::vector<double>& values) {
  Places places;
  for (const Step& step : find_steps(values, 0.02)) places.push_back(step.first);
  return places;
}

// Noise of 1%, and a share of the runs that are half as slow again.
std::vector<double> noisy_series(std::size_t length, double spiky_share, std::mt19937& random) {
  std::vector<double> values(length);
  for (double& value : values) {
    value = std::exp(std::normal_distribution(0.0, 0.01)(random));
    if (std::bernoulli_distribution(spiky_share)(random)) value *= 1.5;
  }
  return values;
}

TEST(Steps, ALevelLastsThreeRuns) {
  EXPECT_EQ(step_places({1, 1, 1, 2, 2, 2}), Places{3});
  EXPECT_EQ(step_places({1, 1, 1, 1, 2, 2}), Places{});
  EXPECT_EQ(step_places({1, 1, 1, 2, 2, 1, 1, 1}), Places{});
  EXPECT_EQ(step_places({1, 1, 1, 2, 2, 2, 1, 1, 1}), (Places{3, 6}));
  EXPECT_EQ(step_places({1, 1, 1, 1.01, 1.01, 1.01}), Places{}) << "within the tolerance";
}

TEST(Steps, ASpikeMovesNeitherAStepNorItsSize) {
  const std::vector<Step> steps =
      find_steps(std::vector<double>{1, 1, 9, 1, 1, 1, 1, 1, 2, 2, 2, 2, 0.1, 2, 2, 2}, 0.02);
  ASSERT_EQ(steps.size(), 1U);
  EXPECT_EQ(steps[0].first, 8U);
  EXPECT_NEAR(steps[0].ratio, 2, 1e-9);
}

TEST(Steps, FlatSeriesRarelyHaveOneHoweverSpikyTheyAre) {
  std::mt19937 random(1);
  for (const double spiky_share : {0.0, 0.05, 0.2, 0.5}) {
    int alarms = 0;
    for (std::size_t trial = 0; trial < 300; ++trial)
      alarms += step_places(noisy_series(20 + trial % 100, spiky_share, random)).empty() ? 0 : 1;
    EXPECT_LT(alarms, 6) << spiky_share;
  }
}

TEST(Steps, PlantedOnesAreFoundWhereTheyAre) {
  std::mt19937 random(2);
  int exact = 0;
  for (std::size_t trial = 0; trial < 200; ++trial) {
    std::vector<double> values = noisy_series(80, 0.02, random);
    const Places planted{10 + trial % 20, 45 + trial % 25};
    for (std::size_t i = planted[0]; i < values.size(); ++i)
      values[i] *= i < planted[1] ? 1.1 : 0.95;
    exact += step_places(values) == planted ? 1 : 0;
  }
  EXPECT_GE(exact, 185);
}

}  // namespace
}  // namespace bench::analysis
