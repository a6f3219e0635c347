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
  return errors.judge().fault;
}

TEST(OutputErrors, AColumnIsJudgedByItsOwnSize) {
  EXPECT_TRUE(fault_with_a_tiny_column(false).starts_with("the column that starts at y[0, 5]"));
}

TEST(OutputErrors, AColumnThatRepeatsOneValueMayBeTinyByChance) {
  EXPECT_EQ(fault_with_a_tiny_column(true), "");
}

// Long stretches are shared among threads, and a stretch may start anywhere in a row.
TEST(OutputErrors, TheVerdictDoesNotDependOnHowTheReferenceIsCut) {
  Array found(DType::float64, {500, 700});
  Random(0, "values").fill(found, -1, 1);
  const std::span values(found.data<double>(), found.size());
  for (std::size_t i = 611; i < values.size(); i += 700) values[i] *= 1e-4;
  const std::vector expected(values.begin(), values.end());
  for (std::size_t i = 611; i < values.size(); i += 700) values[i] *= 1.25;
  for (const std::size_t length : {1, 255, 699, 701, 70'001, 350'000}) {
    harness::OutputErrors errors("y", found, 1e-5);
    for (std::size_t at = 0; at < values.size(); at += length) {
      errors.compare(static_cast<std::int64_t>(at),
                     std::span(expected).subspan(at, std::min(length, values.size() - at)));
    }
    EXPECT_EQ(
        errors.judge().fault,
        "the column that starts at y[0, 611] has error 2.5e-01 for its own size, above 1.0e-04");
  }
}

}  // namespace
}  // namespace bench
