#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/energy.hpp"

namespace bench::render {

/// The domains that were measured, and their total if they are several.
std::vector<std::pair<std::string, Consumption>> energy_rows(const Energy& energy);

}  // namespace bench::render
