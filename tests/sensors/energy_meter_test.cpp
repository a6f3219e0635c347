#include "sensors/energy_meter.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "support/scripted_time.hpp"

namespace bench::sensors {
namespace {

// Like a GPU's: it ticks every `period_s`, and takes 4 ms to read.
EnergySensor ticking(testing::ScriptedTime& time, double period_s,
                     const std::function<double(double)>& joules_by) {
  return {{"cuda:0", DomainKind::gpu, EnergyMethod::counter},
          [&time, period_s, joules_by](double now_s) {
            time.now_s += 0.004;
            return joules_by(std::floor(now_s / period_s) * period_s);
          }};
}

TEST(EnergyMeter, AlignsToTicksWhateverTheirPeriodAndPhase) {
  for (const double period_s : {0.02, 0.1, 0.37}) {
    for (double start_s = 10; start_s < 10.4; start_s += 0.037) {
      testing::ScriptedTime time{start_s};
      // 445 W until the time 20, and 120 W after it.
      const auto joules_by = [](double t) {
        return 445 * std::min(t, 20.0) + 120 * std::max(t - 20, 0.0);
      };
      EnergyMeter meter({ticking(time, period_s, joules_by)}, time.pace());
      const Interval window = meter.watch(2);
      meter.poll_for(10);
      const Interval idle = meter.watch(1);
      // Each run takes 0.9 s, so the window holds parts of some.
      const Consumption used = meter.per_run(window, {{{9, 0}, {18, 10}}}, idle).at(0).used.value();
      EXPECT_NEAR(used.energy_j, 445 * 0.9, used.uncertainty_j);
      EXPECT_LT(used.uncertainty_j, 0.006 * used.energy_j);
      EXPECT_NEAR(used.above_idle_j().value(), 325 * 0.9, 3);
    }
  }
}

TEST(EnergyMeter, AShortCommandIsWithinItsStatedUncertainty) {
  for (const double length_s : {0.01, 0.15, 3.0}) {
    testing::ScriptedTime time{5.03};
    Interval span{100, 100};
    const auto joules_by = [&](double t) {
      return 100 * t + 300 * (std::clamp(t, span.low, span.high) - span.low);
    };
    EnergyMeter meter({ticking(time, 0.1, joules_by)}, time.pace());
    meter.await_ticks();
    span = {time.now_s, time.now_s + length_s};
    meter.poll_for(length_s);
    meter.await_ticks();
    const Consumption used = meter.during(span).at(0).used.value();
    EXPECT_NEAR(used.energy_j, 400 * length_s, used.uncertainty_j);
    EXPECT_LE(used.uncertainty_j, 40.001);
  }
}

TEST(EnergyMeter, ACounterThatSticksOrIsResetIsUnknown) {
  testing::ScriptedTime time;
  EnergyMeter meter({ticking(time, 0.1, [](double) { return 7; }),
                     ticking(time, 0.1, [](double t) { return std::fmod(t, 1.0); })},
                    time.pace());
  const Interval window = meter.watch(2);
  const std::vector<EnergyDomain> domains = meter.per_run(window, {{{0, 0}, {9, 9}}}, window);
  EXPECT_FALSE(domains[0].used || domains[1].used);
  EXPECT_NE(domains[0].reason.find("did not advance"), std::string::npos);
  EXPECT_NE(domains[1].reason.find("reset"), std::string::npos);
}

TEST(EnergyTotal, IsUnknownRatherThanTooSmall) {
  const EnergyDomain package{"package-0", DomainKind::package, EnergyMethod::counter,
                             Consumption{3, 0, 30}};
  const EnergyDomain gpu{"cuda:0", DomainKind::gpu, EnergyMethod::counter, Consumption{10, 0, 100}};
  const auto missing = [](DomainKind kind) { return EnergyDomain{"other", kind}; };
  EXPECT_EQ(total_of({package, missing(DomainKind::dram), gpu}, DomainKind::gpu)->energy_j, 13);
  EXPECT_EQ(total_of({missing(DomainKind::package), gpu}, DomainKind::gpu)->energy_j, 10);
  EXPECT_FALSE(total_of({package, missing(DomainKind::gpu)}, DomainKind::gpu));
  EXPECT_FALSE(total_of({package, missing(DomainKind::package)}, DomainKind::package));
}

}  // namespace
}  // namespace bench::sensors
