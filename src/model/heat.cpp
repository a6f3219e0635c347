#include "model/heat.hpp"

#include <cmath>

namespace bench {

double HeatCurve::at(double time_s) const {
  double temperature_c = q0_c.value;
  for (const Term& term : terms)
    temperature_c -= term.qi_c.value * std::expm1(-time_s / term.tau_s.value);
  return temperature_c;
}

// Two terms may pull in opposite directions, so it steps forward before it bisects.
std::optional<double> HeatCurve::time_to_s(double limit_c) const {
  if (at(0) >= limit_c) return 0;
  double before_s = 0;
  double after_s = terms.front().tau_s.value / 100;
  while (at(after_s) < limit_c) {
    if (after_s > 30 * terms.back().tau_s.value) return std::nullopt;
    before_s = after_s;
    after_s *= 1.1;
  }
  for (int step = 0; step < 50; ++step) {
    const double middle_s = (before_s + after_s) / 2;
    (at(middle_s) < limit_c ? before_s : after_s) = middle_s;
  }
  return after_s;
}

}  // namespace bench
