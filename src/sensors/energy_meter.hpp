#pragma once

#include <vector>

#include "model/counter_trace.hpp"
#include "model/machine.hpp"
#include "sensors/energy_sensor.hpp"
#include "sensors/pace.hpp"
#include "stats/statistics.hpp"

namespace bench::sensors {

/// The CPU's sensors, and those of the GPUs among `devices`.
std::vector<EnergySensor> energy_sensors(const std::vector<DeviceInfo>& devices,
                                         const std::string& sysfs_root);

/// The domains as far as they are known before any reading.
Energy unmeasured(const std::vector<EnergySensor>& sensors);

bool any_readable(const std::vector<EnergySensor>& sensors);

/// Throws `UnavailableError` if none of them can be read.
void require_any(const std::vector<EnergySensor>& sensors);

/// Notes when each of some counters ticks. A reading is stale by up to a tick, which is 100 ms on a
/// GPU, but it is exact at the moment when it changes.
class EnergyMeter {
 public:
  explicit EnergyMeter(std::vector<EnergySensor> sensors, Pace pace = {});

  /// Reads them all once.
  void poll();
  void poll_for(double seconds);

  /// Polls until each counter that ticks seldom has just done so.
  void await_ticks();

  /// Polls for at least this long, from one tick to another, and returns the time that it covered.
  Interval watch(double seconds);

  /// For a steady load that went on throughout `window`, and an `idle` time: each domain's energy
  /// between its own first and last ticks, over the runs in that time.
  [[nodiscard]] std::vector<EnergyDomain> per_run(const Interval& window, const CounterTrace& runs,
                                                  const Interval& idle) const;

  /// For something that happened once, with `await_ticks` just before and after it.
  [[nodiscard]] std::vector<EnergyDomain> during(const Interval& span) const;

 private:
  struct Track {
    EnergySensor sensor;
    CounterTrace ticks{};  // The first reading, and then each that differs.
    double last_read_s = 0;
    bool seems_stuck = false;
    CounterTrace summed_power{};  // Joules, if the sensor has a reading of power to check it by.

    void poll_power(double now_s);
    [[nodiscard]] std::optional<double> read_power_w(Interval span) const;

    /// What the power reading gives, if that is far from what was counted.
    [[nodiscard]] std::optional<Consumption> contradiction(const Interval& span,
                                                           double counted_w) const;

    /// Replaces the domain's figures, which are for each of `runs`, if there is a contradiction.
    void check_against_power(const Interval& span, double runs, EnergyDomain& domain) const;

    [[nodiscard]] EnergyDomain counted_per_run(const Interval& window, const CounterTrace& runs,
                                               const Interval& idle) const;
    [[nodiscard]] EnergyDomain counted_during(const Interval& span) const;
    [[nodiscard]] std::optional<Interval> ticks_within(const Interval& window) const;
    [[nodiscard]] EnergyDomain unknown() const;
  };

  std::vector<Track> tracks_;
  Pace pace_;
};

}  // namespace bench::sensors
