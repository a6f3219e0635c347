#include "analysis/outliers.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace bench::analysis {
namespace {

std::vector<double> scattered_figures(std::size_t count, double scatter, std::mt19937& random) {
  std::lognormal_distribution<double> noise(0, scatter);
  std::vector<double> figures(count);
  for (double& figure : figures) figure = noise(random);
  return figures;
}

std::ptrdiff_t slow_outliers_among(const std::vector<double>& figures) {
  return std::ranges::count_if(
      find_deviations(figures, 0.08, figures.size()).each,
      [](const Deviation& each) { return each.is_outlier() && each.ratio > 1; });
}

TEST(Outliers, NoiseAloneRarelyMakesOne) {
  std::mt19937 random(1);
  for (const std::size_t count : {8, 64, 1000}) {
    for (const double scatter : {0.01, 0.03, 0.1}) {
      int alarms = 0;
      for (int trial = 0; trial < 100; ++trial)
        alarms += slow_outliers_among(scattered_figures(count, scatter, random)) > 0 ? 1 : 0;
      EXPECT_LE(alarms, 5) << count << " figures that scatter by " << scatter;
    }
  }
}

TEST(Outliers, AMinorityCannotHideItself) {
  std::mt19937 random(2);
  for (const std::ptrdiff_t count : {3, 4, 8, 64, 1000}) {
    for (const std::ptrdiff_t slow : {std::ptrdiff_t{1}, count / 3}) {
      std::vector<double> figures = scattered_figures(count, 0.01, random);
      for (std::ptrdiff_t i = 0; i < slow; ++i) figures[i] *= 1.4;
      EXPECT_EQ(slow_outliers_among(figures), slow) << "of " << count;
    }
  }
}

TEST(Outliers, EqualFiguresLeaveItToTheTolerance) {
  std::vector<double> figures(20, 2.0);
  figures[0] = 2.15;
  figures[1] = 2.17;
  const Deviations found = find_deviations(figures, 0.08, figures.size());
  EXPECT_DOUBLE_EQ(found.median, 2);
  EXPECT_FALSE(found.each[0].is_beyond_tolerance);
  EXPECT_TRUE(found.each[1].is_beyond_tolerance);
  EXPECT_NEAR(found.each[1].ratio, 1.085, 1e-12);
}

}  // namespace
}  // namespace bench::analysis
