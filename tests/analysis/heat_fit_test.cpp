#include "analysis/heat_fit.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace bench::analysis {
namespace {

HeatFit fit_of(const std::function<double(double)>& degrees_at, double length_s = 30) {
  std::vector<HeatSample> samples;
  for (int i = 0; i <= 10 * length_s; ++i) samples.push_back({100 + 0.1 * i, degrees_at(0.1 * i)});
  return fit_heat(samples);
}

double risen(double time_s, double tau_s) { return 1 - std::exp(-time_s / tau_s); }

TEST(HeatFit, ALongTraceKeepsATimeConstantOfAFewSamples) {
  std::mt19937 random(5);
  std::normal_distribution<double> noise(0, 0.05);
  const HeatFit fit = fit_of(
      [&](double t) { return 40 + 20 * risen(t, 0.8) + 5 * risen(t, 900) + noise(random); }, 6000);
  ASSERT_TRUE(fit.two_constants) << fit.reason;
  const std::vector<HeatCurve::Term>& terms = fit.two_constants->terms;
  EXPECT_NEAR(terms[0].tau_s.value, 0.8, 4 * terms[0].tau_s.std);
  EXPECT_NEAR(terms[1].tau_s.value, 900, 4 * terms[1].tau_s.std);
  EXPECT_LT(terms[0].tau_s.std, 0.01);
}

TEST(HeatFit, RecoversAnyCurveWithinItsStatedErrors) {
  std::mt19937 random(5);
  std::normal_distribution<double> noise(0, 0.3);
  std::uniform_real_distribution<double> share;
  int outside = 0;
  for (int trial = 0; trial < 20; ++trial) {
    const double tau_s = 0.3 * std::pow(50, share(random));
    const double qi_c = (trial % 2 == 0 ? 1 : -1) * (10 + 20 * share(random));
    const HeatFit fit =
        fit_of([&](double t) { return 55 + qi_c * risen(t, tau_s) + noise(random); }, 15);
    ASSERT_TRUE(fit.curve) << fit.reason;
    EXPECT_FALSE(fit.two_constants);
    for (const auto& [found, truth] : {std::pair{fit.curve->terms[0].tau_s, tau_s},
                                       {fit.curve->terms[0].qi_c, qi_c},
                                       {fit.curve->plateau_c, 55 + qi_c}}) {
      EXPECT_NEAR(found.value, truth, 4 * found.std);
      outside += std::abs(found.value - truth) > found.std ? 1 : 0;
    }
  }
  EXPECT_GT(outside, 6) << "about a third should miss by more than one standard error";
}

TEST(HeatFit, FindsTwoConstants) {
  const HeatFit fit = fit_of([](double t) { return 40 + 15 * risen(t, 0.3) + 10 * risen(t, 8); });
  ASSERT_TRUE(fit.two_constants);
  EXPECT_NEAR(fit.best().terms[0].tau_s.value, 0.3, 1e-4);
  EXPECT_NEAR(fit.best().terms[1].tau_s.value, 8, 1e-3);
  EXPECT_NEAR(fit.best().plateau_c.value, 65, 1e-3);
}

TEST(HeatFit, GivesTheTimeToALimit) {
  const HeatCurve curve = fit_of([](double t) { return 40 + 40 * risen(t, 20); }).curve.value();
  EXPECT_NEAR(curve.time_to_s(60).value(), 20 * std::log(2), 1e-3);
  EXPECT_EQ(curve.time_to_s(39), 0);
  EXPECT_FALSE(curve.time_to_s(80.1));
}

TEST(HeatFit, RefusesWhatTheSamplesCannotTell) {
  std::mt19937 random(6);
  std::normal_distribution<double> noise(0, 1);
  for (const auto& [fit, cause] : {
           std::pair{fit_of([](double) { return 50; }), "does not change"},
           {fit_of([&](double) { return 50 + noise(random); }), "R²"},
           {fit_of([](double t) { return 40 + t; }), "does not level off"},
           {fit_of([](double t) { return 40 + 30 * risen(t, 100); }), "does not level off"},
           {fit_of([](double t) { return 40 + 30 * risen(t, 0.05); }), "sample faster"},
           {fit_of([](double t) { return 40 + t; }, 0.3), "5 different times"},
       }) {
    EXPECT_FALSE(fit.curve);
    EXPECT_NE(fit.reason.find(cause), std::string::npos) << fit.reason;
  }
}

}  // namespace
}  // namespace bench::analysis
