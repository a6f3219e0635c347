#include "harness/energy_window.hpp"

#include <algorithm>
#include <future>

#include "sensors/energy_meter.hpp"

namespace bench::harness {
namespace {

// For power to rise, and again to fall.
double ramp_s(double window_s) { return std::min(window_s / 2, 1.0); }
double idle_s(double window_s) { return ramp_s(window_s) / 2; }

}  // namespace

double energy_time_s(double window_s) { return 2 * ramp_s(window_s) + window_s + idle_s(window_s); }

Energy measure_energy(const Burst& burst, std::vector<sensors::EnergySensor> sensors,
                      DomainKind needed, double window_s) {
  if (!sensors::any_readable(sensors)) return sensors::unmeasured(sensors);
  sensors::EnergyMeter meter(std::move(sensors));
  CounterTrace runs{{{platform::now_s(), 0}}};
  // A reading takes milliseconds, in which the device would stand idle if this thread made it.
  std::future<Interval> watching = std::async(std::launch::async, [&] {
    meter.poll_for(ramp_s(window_s));
    return meter.watch(window_s);
  });
  const auto add_burst = [&] {
    const double count = runs.readings.back().count + static_cast<double>(burst());
    runs.readings.push_back({platform::now_s(), count});
  };
  while (watching.wait_for(std::chrono::seconds(0)) != std::future_status::ready) add_burst();
  const Interval window = watching.get();
  if (runs.readings.back().time_s < window.high) add_burst();

  meter.poll_for(ramp_s(window_s));
  const Interval idle = meter.watch(idle_s(window_s));
  std::vector<EnergyDomain> domains = meter.per_run(window, runs, idle);
  return {total_of(domains, needed), window.high - window.low, std::move(domains)};
}

}  // namespace bench::harness
