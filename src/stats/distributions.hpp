#pragma once

#include <cstdint>

namespace bench {

/// The chance that Student's t with this many degrees of freedom (at least 1) exceeds `t`.
double students_t_survival(double t, std::int64_t freedom);

/// The t that is exceeded in size 5% of the time.
double students_t_critical_95(std::int64_t freedom);

/// The chance of at most `heads` in `tosses` of a fair coin.
double binomial_cdf(std::int64_t heads, std::int64_t tosses);

}  // namespace bench
