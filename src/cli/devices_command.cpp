#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "io/listing.hpp"
#include "io/output_file.hpp"
#include "kernels/cpu/versions.hpp"
#include "platform/inventory.hpp"
#include "sensors/survey.hpp"

namespace bench::cli {

Command devices_command() {
  const auto run = [](const Arguments& arguments) {
    const io::Format format = read_format(arguments, kListFormats);
    platform::Inventory inventory(read_sysfs_root(arguments));
    const std::vector<DeviceInfo> devices = inventory.everything();
    io::print(io::list_devices(devices, sensors::survey(devices, read_sysfs_root(arguments)),
                               kernels::cpu::simd_target(), format));
    if (inventory.cuda().devices.empty()) report_note("no GPU: " + inventory.cuda().why_none);
    return kDone;
  };
  return {"devices",  "List the devices and their sensors",
          "Commands", {sysfs_option(), format_option(kListFormats)},
          "",         run};
}

}  // namespace bench::cli
