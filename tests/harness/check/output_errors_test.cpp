#include "harness/check/output_errors.hpp"

#include <gtest/gtest.h>

#include "bench/random.hpp"

namespace bench {
namespace {

// Judges a matrix whose column 5 is tiny, and is off by an amount that is usual for the others.
std::string fault_with_a_tiny_column(bool rows_are_copies) {
  constexpr std::int64_t kSide = 32;
  Array found(DType::float64, {kSide, kSide});
  std::vector<double> expected(found.size());
  for (std::int64_t i = 0; i < found.size(); ++i) {
    const bool is_tiny = i % kSide == 5;
    const double value = Random(0, "values").uniform(rows_are_copies ? i % kSide : i) - 0.5;
    expected[i] = is_tiny ? 1e-6 * value : value;
    found.data<double>()[i] = expected[i] + (is_tiny ? 1e-7 : 0);
  }
  harness::OutputErrors errors("y", found, 1e-5);
  errors.compare(0, expected);
  return errors.judge(true).fault;
}

TEST(OutputErrors, AColumnIsJudgedByItsOwnSize) {
  EXPECT_TRUE(fault_with_a_tiny_column(false).starts_with("the column that starts at y[0, 5]"));
}

TEST(OutputErrors, AColumnThatRepeatsOneValueMayBeTinyByChance) {
  EXPECT_EQ(fault_with_a_tiny_column(true), "");
}

}  // namespace
}  // namespace bench
