#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sensors/energy_sensor.hpp"

namespace bench::harness {

/// Makes some runs, about 20 ms of them or else one, waits for them, and returns how many.
using Burst = std::function<std::int64_t()>;

/// About how long `measure_energy` takes.
double energy_time_s(double window_s);

/// Keeps the device busy while its power ramps up and then through the window, and afterwards lets
/// it rest and takes its idle power. Without a sensor to read, it returns at once.
Energy measure_energy(const Burst& burst, std::vector<sensors::EnergySensor> sensors,
                      DomainKind needed, double window_s);

}  // namespace bench::harness
