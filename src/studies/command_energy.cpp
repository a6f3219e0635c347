#include "studies/command_energy.hpp"

#include "platform/device.hpp"
#include "process/interrupt.hpp"
#include "sensors/energy_meter.hpp"

namespace bench::studies {

CommandEnergy measure_command(const process::Launch& launch,
                              std::vector<sensors::EnergySensor> sensors) {
  constexpr double kPollEveryS = 0.01;
  sensors::EnergyMeter meter(std::move(sensors));
  process::catch_interrupts();
  meter.await_ticks();
  const double start_s = platform::now_s();
  const process::ChildProcess child(launch);
  while (!child.wait(kPollEveryS)) {
    meter.poll();
    // A terminal's Ctrl-C has reached the command too, and it may be ending in its own way.
    if (process::interrupted() && !child.wait(0.5)) child.stop();
  }
  meter.await_ticks();
  std::vector<EnergyDomain> domains = meter.during({start_s, child.end_s()});
  return {launch.words,
          child.exit_code(),
          {total_of(domains, std::nullopt), child.end_s() - start_s, std::move(domains)}};
}

}  // namespace bench::studies
