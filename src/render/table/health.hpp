#pragma once

#include "model/health.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// A row for each of a device's checks.
Grid health_table(const DeviceHealth& device);

/// The verdict on all the devices, in a sentence or two.
std::string health_verdict(const Health& health);

}  // namespace bench::render
