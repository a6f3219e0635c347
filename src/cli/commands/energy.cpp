#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/paths.hpp"
#include "cli/wrapping.hpp"
#include "json/writer.hpp"
#include "platform/inventory.hpp"
#include "process/interrupt.hpp"
#include "sensors/energy_meter.hpp"
#include "store/field_writer.hpp"
#include "studies/command_energy.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::cli {
namespace {

constexpr double kUncertainShare = 0.05;

void report_doubts(const Energy& energy) {
  for (const EnergyDomain& domain : one_for_each_reason(energy.domains))
    report_warning("no energy for " + domain.name + ": " + domain.reason);
  if (!energy.overruled_counters().empty()) report_warning(energy.overruled_counters());
  if (const auto& total = energy.total;
      total && total->uncertainty_j > kUncertainShare * total->energy_j) {
    report_warning(fmt::format(
        "the run was short beside the counters' ticks, so its energy is uncertain by ±{}; "
        "repeat the work within one command",
        format_percent(total->uncertainty_j / total->energy_j)));
  }
}

int run_energy(const Arguments& arguments) {
  if (arguments.wrapped.empty())
    throw InputError("COMMAND is missing; the command is 'bench energy -- COMMAND...'");
  const render::Format& format = read_format(arguments, formats_with(&render::Format::energy));
  const std::optional<OutputFile> file = checked_out_file(arguments);
  const std::string sysfs_root = read_sysfs_root(arguments);
  const std::vector<DeviceInfo> devices =
      platform::Inventory(sysfs_root).select(split(arguments.get("device", "all"), ','));
  std::vector<sensors::EnergySensor> sensors = sensors::energy_sensors(devices, sysfs_root);
  sensors::require_any(sensors);

  const CommandEnergy measured =
      studies::measure_command(wrapped_launch(arguments, format), std::move(sensors));
  if (file) file->write(pretty(store::json_of(measured)));
  format.energy(measured, standard_output());
  report_doubts(measured.energy);
  return process::interrupted() ? kInterrupted : measured.exit_code;
}

}  // namespace

Command energy_command() {
  return {.name = "energy",
          .summary = "Measure the energy that any command uses",
          .example = "bench energy -- python3 train.py",
          .options = {{"device", "LIST", "Count these GPUs beside the CPU; cpu for none [all]",
                       "Options", true},
                      sysfs_option(),
                      format_option(formats_with(&render::Format::energy)),
                      out_option()},
          .footer =
              "Put the command last, after --. Its exit status is passed on, and 125 means that "
              "bench failed.",
          .run = run_energy,
          .wraps = true};
}

}  // namespace bench::cli
