#pragma once

#include <string>
#include <vector>

#include "model/energy.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// What a command used. `format` is table, markdown, json or csv.
std::string energy_report(const Energy& energy, const std::vector<std::string>& command,
                          int exit_code, Format format);

/// The domains that were measured, and their total if they are several.
std::vector<std::pair<std::string, Consumption>> energy_rows(const Energy& energy);

}  // namespace bench::render
