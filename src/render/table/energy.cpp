#include "render/table/energy.hpp"

#include <fmt/core.h>

#include "render/table/pages.hpp"
#include "text/units.hpp"

namespace bench::render {

std::vector<std::pair<std::string, Consumption>> energy_rows(const Energy& energy) {
  std::vector<std::pair<std::string, Consumption>> rows;
  for (const EnergyDomain& domain : energy.domains) {
    if (domain.used)
      rows.emplace_back(
          domain.name + (domain.method == EnergyMethod::integrated_power ? " (from power)" : ""),
          *domain.used);
  }
  if (energy.total && rows.size() != 1) rows.emplace_back("total", *energy.total);
  return rows;
}

Page page_of(const CommandEnergy& measured) {
  const Energy& energy = measured.energy;
  Grid grid{{label_column("domain"), {"energy", true}, {"uncertainty", true}, {"mean power", true}},
            {}};
  grid.caption = fmt::format("{} took {}, and exited with {}.", measured.command.front(),
                             format_duration(energy.window_s), measured.exit_code);
  for (const auto& [name, used] : energy_rows(energy)) {
    grid.rows.push_back({name, format_energy(used.energy_j),
                         "±" + format_energy(used.uncertainty_j),
                         format_scaled(used.mean_power_w, "W")});
  }
  if (!energy.total) grid.rows.push_back({"total", "unknown", "-", "-"});
  return {{std::move(grid)}};
}

}  // namespace bench::render
