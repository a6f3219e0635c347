#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "io/listing.hpp"
#include "io/output_file.hpp"
#include "kernels/cpu/versions.hpp"
#include "platform/inventory.hpp"

namespace bench::cli {

Command devices_command() {
  const auto run = [](const Arguments& arguments) {
    const io::Format format = read_format(arguments, kListFormats);
    platform::Inventory inventory(read_sysfs_root(arguments));
    io::print(io::list_devices(inventory.everything(), kernels::cpu::simd_target(), format));
    if (inventory.cuda().devices.empty()) report_note("no GPU: " + inventory.cuda().why_none);
    return kDone;
  };
  return {"devices",  "List the devices",
          "Commands", {sysfs_option(), format_option(kListFormats)},
          "",         run};
}

}  // namespace bench::cli
