#include "render/chart/curves.hpp"

#include <gtest/gtest.h>

namespace bench::render {
namespace {

bool is_swept_on_a_log_scale(const std::vector<double>& values) {
  Curves curves;
  for (const double value : values) curves.add({"cpu"}, {value, 1});
  return curves.charts({}).at(0).x.spacing == Axis::Spacing::log;
}

TEST(Curves, ASweepThatGrowsByFactorsHasALogScale) {
  EXPECT_TRUE(is_swept_on_a_log_scale({64, 128, 256}));
  EXPECT_TRUE(is_swept_on_a_log_scale({16, 24, 36, 54}));
  EXPECT_TRUE(is_swept_on_a_log_scale({1, 2, 5, 10, 20, 50}));
}

TEST(Curves, AnyOtherSweepHasALinearScale) {
  EXPECT_FALSE(is_swept_on_a_log_scale({64, 128}));
  EXPECT_FALSE(is_swept_on_a_log_scale({100, 200, 300}));
  EXPECT_FALSE(is_swept_on_a_log_scale({0, 1, 10, 100}));
  EXPECT_FALSE(is_swept_on_a_log_scale({-4, -2, -1}));
}

}  // namespace
}  // namespace bench::render
