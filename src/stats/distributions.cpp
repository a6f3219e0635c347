#include "stats/distributions.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace bench {
namespace {

// By default Boost computes in long double, which is slower and not needed here.
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using StudentsT = boost::math::students_t_distribution<double, InDouble>;
using Binomial = boost::math::binomial_distribution<double, InDouble>;

}  // namespace

double students_t_survival(double t, std::int64_t degrees_of_freedom) {
  return cdf(complement(StudentsT(static_cast<double>(degrees_of_freedom)), t));
}

double students_t_critical_95(std::int64_t degrees_of_freedom) {
  return quantile(StudentsT(static_cast<double>(degrees_of_freedom)), 0.975);
}

double binomial_cdf(std::int64_t successes, std::int64_t trials, double chance) {
  if (successes >= trials) return 1;
  return cdf(Binomial(static_cast<double>(trials), chance), static_cast<double>(successes));
}

}  // namespace bench
