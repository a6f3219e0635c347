#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "kernels/common/cpu_versions.hpp"
#include "platform/inventory.hpp"
#include "sensors/survey.hpp"
#include "studies/ceilings.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

// Returns the exit code. After an interruption, the devices that were finished keep their ceilings.
int add_ceilings(std::vector<DeviceInfo>& devices, const std::string& sysfs_root) {
  ProgressDisplay progress;
  runner::Session session({{}, std::nullopt}, progress);
  session.attempt([&] {
    for (DeviceInfo& device : devices) {
      const bool cpu = device.kind == DeviceKind::cpu;
      device.ceilings = studies::measure_ceilings(
          session, device, cpu ? std::optional(device.usable_threads) : std::nullopt, sysfs_root);
    }
  });
  session.finish(true);
  return session.exit_code(false);
}

int run_devices(const Arguments& arguments) {
  const render::Format& format = read_format(arguments, formats_with(&render::Format::devices));
  const std::string sysfs_root = read_sysfs_root(arguments);
  platform::Inventory inventory(sysfs_root);
  const bool named = arguments.has("device");
  std::vector<DeviceInfo> devices =
      named ? inventory.select(split(arguments.get("device"), ',')) : inventory.everything();
  // Before the load warms them.
  const std::vector<SensorInfo> found = sensors::survey(devices, sysfs_root);
  const int code = arguments.has("ceilings") ? add_ceilings(devices, sysfs_root) : kDone;
  format.devices({devices, found, kernels::cpu::simd_target()}, standard_output());
  if (!named && inventory.cuda().devices.empty())
    report_note("no GPU: " + inventory.cuda().why_none);
  return code;
}

}  // namespace

Command devices_command() {
  return {"devices",
          "List the devices, their sensors and their ceilings",
          "bench devices --ceilings",
          {{"device", "LIST", "cpu, cpu:0-3+8, cpu:big, cpu:little, cuda:N [every one]", "Options",
            true},
           {"ceilings", "", "Measure bandwidth, arithmetic, launches and transfers"},
           sysfs_option(),
           format_option(formats_with(&render::Format::devices))},
          "",
          run_devices};
}

}  // namespace bench::cli
