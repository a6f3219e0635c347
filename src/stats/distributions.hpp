// The probability distributions that the tests of significance use, from Boost.Math.
#pragma once

#include <cstdint>

namespace bench {

/// The probability that Student's t distribution exceeds `t`. `degrees_of_freedom` is at least 1.
double students_t_survival(double t, std::int64_t degrees_of_freedom);

/// The critical value of Student's t for a two-sided 95% interval.
double students_t_critical_95(std::int64_t degrees_of_freedom);

/// The probability of at most `successes` in `trials`, each of which succeeds with `chance`.
double binomial_cdf(std::int64_t successes, std::int64_t trials, double chance = 0.5);

}  // namespace bench
