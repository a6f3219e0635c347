#include "stats/distributions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace bench {

double students_t_survival(double t, std::int64_t freedom) {
  constexpr std::int64_t kAsGoodAsNormal = 1000;
  if (freedom > kAsGoodAsNormal) return std::erfc(t / std::numbers::sqrt2) / 2;
  // For whole degrees of freedom, the chance of lying within ±t is a finite series in this angle.
  const double angle = std::atan(t / std::sqrt(static_cast<double>(freedom)));
  const double cosine = std::cos(angle);
  const bool odd = freedom % 2 == 1;
  double term = odd ? cosine : 1;
  double series = 0;
  for (std::int64_t power = odd ? 1 : 0; power < freedom - 1; power += 2) {
    series += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  series *= std::sin(angle);
  const double within = odd ? (angle + series) * 2 / std::numbers::pi : series;
  return std::clamp((1 - within) / 2, 0.0, 1.0);
}

double students_t_critical_95(std::int64_t freedom) {
  double low = 0;
  double high = 16;
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    (students_t_survival(middle, freedom) > 0.025 ? low : high) = middle;
  }
  return high;
}

double binomial_cdf(std::int64_t heads, std::int64_t tosses) {
  const auto n = static_cast<double>(tosses);
  double log_chance = -n * std::numbers::ln2;
  double total = 0;
  for (std::int64_t i = 0; i <= std::min(heads, tosses); ++i) {
    total += std::exp(log_chance);
    log_chance += std::log((n - static_cast<double>(i)) / static_cast<double>(i + 1));
  }
  return std::min(total, 1.0);
}

}  // namespace bench
