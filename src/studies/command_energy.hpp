#pragma once

#include <vector>

#include "model/energy.hpp"
#include "process/child_process.hpp"
#include "sensors/energy_sensor.hpp"

namespace bench::studies {

/// Runs a command to its end, and reads the sensors meanwhile. Throws `process::StartError`.
CommandEnergy measure_command(const process::Launch& launch,
                              std::vector<sensors::EnergySensor> sensors);

}  // namespace bench::studies
