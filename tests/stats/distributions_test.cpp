#include "stats/distributions.hpp"

#include <gtest/gtest.h>

namespace bench {
namespace {

TEST(Distributions, AgreeWithTheTables) {
  for (const auto& [freedom, t] : {std::pair{1, 12.706},
                                   {2, 4.303},
                                   {3, 3.182},
                                   {4, 2.776},
                                   {9, 2.262},
                                   {30, 2.042},
                                   {5000, 1.960}}) {
    EXPECT_NEAR(students_t_critical_95(freedom), t, 1e-3);
  }
  EXPECT_DOUBLE_EQ(students_t_survival(0, 7), 0.5);
  EXPECT_NEAR(students_t_survival(10, 30), 2.2876257e-11, 1e-16);
  EXPECT_NEAR(binomial_cdf(2, 10), 56.0 / 1024, 1e-12);
  EXPECT_NEAR(binomial_cdf(1000, 1000), 1, 1e-9);
}

}  // namespace
}  // namespace bench
