#include "sensors/energy_meter.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <utility>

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

// Its counter sees `share` of the energy. Its power reading is right, but is a mean over a second.
EnergySensor leaky(testing::ScriptedTime& time, double share,
                   const std::function<double(double)>& joules_by) {
  EnergySensor sensor = ticking(time, 0.1, [=](double t) { return share * joules_by(t); });
  sensor.integrate_power_j = [=, total_j = 0.0, last_s = time.now_s](double now_s) mutable {
    total_j += (joules_by(now_s) - joules_by(now_s - 1)) * (now_s - std::exchange(last_s, now_s));
    return total_j;
  };
  return sensor;
}

TEST(EnergyMeter, ACounterGivesWayToThePowerIfTheyDifferByOverATenth) {
  for (const double share : {0.0, 0.2, 0.88, 0.92, 1.0, 1.08, 1.3}) {
    SCOPED_TRACE(share);
    testing::ScriptedTime time{10};
    const auto joules_by = [](double t) { return 30 * t + 270 * std::min(t, 20.0); };
    EnergyMeter meter({leaky(time, share, joules_by)}, time.pace());
    const Interval window = meter.watch(2);
    meter.poll_for(10);
    const Interval idle = meter.watch(1);
    const EnergyDomain domain = meter.per_run(window, {{{9, 0}, {19, 100}}}, idle).at(0);
    const bool gives_way = std::abs(share - 1) > 0.1;
    EXPECT_EQ(domain.method, gives_way ? EnergyMethod::integrated_power : EnergyMethod::counter);
    EXPECT_NEAR(domain.counter_ratio.value_or(-1), gives_way ? share : -1, 0.01);
    EXPECT_NEAR(domain.used.value().energy_j, gives_way ? 30 : 30 * share, 0.3);
    EXPECT_NEAR(domain.used->idle_power_w.value(), gives_way ? 30 : 30 * share, 0.5);
  }
}

TEST(EnergyMeter, TheLagOfThePowerReadingIsNotHeldAgainstACounter) {
  for (const double length_s : {0.01, 0.15, 0.7, 1.5, 3.0, 20.0}) {
    for (const double share : {1.0, 0.2}) {
      testing::ScriptedTime time{5.03};
      Interval span{100, 100};
      const auto joules_by = [&](double t) {
        return 30 * t + 370 * (std::clamp(t, span.low, span.high) - span.low);
      };
      EnergyMeter meter({leaky(time, share, joules_by)}, time.pace());
      meter.await_ticks();
      span = {time.now_s, time.now_s + length_s};
      meter.poll_for(length_s);
      meter.await_ticks();
      const EnergyDomain domain = meter.during(span).at(0);
      if (share < 1 && length_s < 3) continue;
      EXPECT_EQ(domain.counter_ratio.has_value(), share < 1) << length_s;
      EXPECT_NEAR(domain.used.value().energy_j, 400 * length_s, domain.used->uncertainty_j);
    }
  }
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
