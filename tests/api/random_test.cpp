#include "bench/random.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <set>

#include "bench/errors.hpp"

namespace bench {
namespace {

// These values are part of the promise that a seed means the same inputs in every release.
TEST(Random, IsPinned) {
  EXPECT_EQ(Random(0, "state").bits(0), 0xc29482db371c9b11U);
  EXPECT_EQ(Random(7, "a").bits(123456789012), 0x7dd7c70f7d0ce37dU);
}

TEST(Random, DoesNotDependOnTheThreadCount) {
  Array alone(DType::float32, {200'003});
  Array shared(DType::float32, {200'003});
  omp_set_num_threads(1);
  Random(1, "x").fill(alone, -1, 1);
  omp_set_num_threads(5);
  Random(1, "x").fill(shared, -1, 1);
  EXPECT_TRUE(std::ranges::equal(alone.bytes(), shared.bytes()));
}

TEST(Random, IntegersCoverTheirRangeWithBothEnds) {
  Array array(DType::int64, {1000});
  Random(1, "x").fill(array, -1, 2);
  const auto* values = array.data<std::int64_t>();
  EXPECT_EQ(std::set(values, values + 1000), (std::set<std::int64_t>{-1, 0, 1, 2}));
}

TEST(Random, StratifiedIndicesAscendFromFirstToLast) {
  const Random random(3, "x");
  for (const auto& [parts, count] : {std::pair{2L, 2L}, {7L, 7L}, {16L, 17L}, {1000L, 1L << 45}}) {
    EXPECT_EQ(random.stratified(0, parts, count), 0);
    EXPECT_EQ(random.stratified(parts - 1, parts, count), count - 1);
    for (std::int64_t part = 1; part < parts; ++part) {
      EXPECT_LT(random.stratified(part - 1, parts, count), random.stratified(part, parts, count));
    }
  }
}

TEST(Sizes, OverflowIsAnInputError) {
  EXPECT_EQ(byte_count(DType::complex64, {1 << 20, 1 << 20}), 1L << 43);
  EXPECT_THROW(byte_count(DType::float32, {1L << 31, 1L << 31}), InputError);
  EXPECT_THROW(sum({INT64_MAX, 1}), InputError);
}

}  // namespace
}  // namespace bench
