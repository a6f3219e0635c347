#include "bench/half.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace bench {
namespace {

template <class T>
void expect_every_value_to_survive() {
  for (int bits = 0; bits < 1 << 16; ++bits) {
    T value{};
    value.bits = bits;
    if (std::isnan(value)) continue;
    ASSERT_EQ(T(static_cast<float>(value)).bits, bits);
  }
}

TEST(HalfFloat, EveryValueSurvivesATripThroughFloat) {
  expect_every_value_to_survive<Float16>();
  expect_every_value_to_survive<BFloat16>();
}

TEST(HalfFloat, ItRoundsToTheNearestAndOverflowsToInfinity) {
  EXPECT_EQ(Float16(2049), 2048);
  EXPECT_EQ(Float16(2051), 2052);
  EXPECT_EQ(BFloat16(259), 260);
  EXPECT_EQ(Float16::largest(), 65504);
  EXPECT_EQ(BFloat16::largest(), 0x1.FEp127F);
  EXPECT_EQ(Float16(1e5), INFINITY);
}

}  // namespace
}  // namespace bench
