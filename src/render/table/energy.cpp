#include "render/table/energy.hpp"

#include <fmt/core.h>

#include "json/writer.hpp"
#include "store/field_writer.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

std::string energy_csv(const Energy& energy) {
  std::vector<Params::Entries> records;
  const auto add = [&](const std::string& name, const std::optional<Consumption>& used,
                       const std::string& reason) {
    records.push_back({{"domain", name},
                       {"energy_j", used ? used->energy_j : Value()},
                       {"uncertainty_j", used ? used->uncertainty_j : Value()},
                       {"mean_power_w", used ? used->mean_power_w : Value()},
                       {"elapsed_s", energy.window_s},
                       {"reason", reason}});
  };
  for (const EnergyDomain& domain : energy.domains) add(domain.name, domain.used, domain.reason);
  add("total", energy.total, "");
  return records_csv(records);
}

}  // namespace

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

std::string energy_report(const Energy& energy, const std::vector<std::string>& command,
                          int exit_code, Format format) {
  if (format == Format::csv) return energy_csv(energy);
  if (format == Format::json)
    return pretty(store::json_of(CommandEnergy{command, exit_code, energy}));
  Grid grid{{{"domain"}, {"energy", true}, {"uncertainty", true}, {"mean power", true}}, {}};
  for (const auto& [name, used] : energy_rows(energy)) {
    grid.rows.push_back({name, format_energy(used.energy_j),
                         "±" + format_energy(used.uncertainty_j),
                         format_scaled(used.mean_power_w, "W")});
  }
  if (!energy.total) grid.rows.push_back({"total", "unknown", "-", "-"});
  return paragraph(fmt::format("{} took {}, and exited with {}.", command.front(),
                               format_duration(energy.window_s), exit_code),
                   format == Format::markdown) +
         render(grid, format);
}

}  // namespace bench::render
