#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/paths.hpp"
#include "cli/progress.hpp"
#include "platform/inventory.hpp"
#include "process/interrupt.hpp"
#include "runner/run_context.hpp"
#include "store/result_writer.hpp"
#include "studies/health_study.hpp"
#include "text/parse.hpp"

namespace bench::cli {
namespace {

void require_separate_cpus(const std::vector<DeviceInfo>& devices) {
  std::map<int, std::string> owners;
  for (const DeviceInfo& device : devices) {
    if (device.kind != DeviceKind::cpu) continue;
    for (const int cpu : device.cpus) {
      if (owners.try_emplace(cpu, device.id).second) continue;
      throw InputError(
          fmt::format("--device: {} and {} share CPU {}, and so cannot be loaded at once",
                      owners[cpu], device.id, cpu));
    }
  }
}

int run_health(const Arguments& arguments) {
  const render::Format& format = read_format(arguments, formats_with(&render::Format::health));
  studies::HealthSettings settings{.sysfs_root = read_sysfs_root(arguments)};
  with_option(arguments, "duration",
              [&](const std::string& text) { settings.duration_s = parse_duration(text); });
  const std::optional<OutputFile> file = checked_out_file(arguments);
  platform::Inventory inventory(settings.sysfs_root);
  runner::Plan plan{
      {}, inventory.select(split(arguments.get("device", "all"), ',')), settings.sysfs_root};
  require_separate_cpus(plan.devices);
  if (!arguments.has("device") && inventory.cuda().devices.empty())
    report_note("no GPU: " + inventory.cuda().why_none);

  process::catch_interrupts();
  ProgressDisplay progress;
  progress.end_in(settings.duration_s);
  // A full disk should not end a long burn-in, nor keep its verdict from being printed.
  std::optional<std::string> save_fault;
  const auto save = [&](const ResultFile& record) {
    if (!file || (file->is_stream() && !record.complete && !process::interrupted())) return;
    try {
      store::save_result_file(record, *file);
      save_fault.reset();
    } catch (const InputError& error) {
      if (!std::exchange(save_fault, error.what())) progress.warn(error.what());
    }
  };
  const ResultFile record = studies::study_health(runner::describe_run(arguments.invocation, plan),
                                                  settings, progress, save);
  progress.clear();
  save(record);
  format.health({record}, standard_output());
  if (process::interrupted()) return kInterrupted;
  if (save_fault) throw InputError(*save_fault);
  const std::optional<bool> healthy = record.health->healthy();
  if (!healthy) return kCaseFailed;
  return *healthy ? kDone : kAnswerIsNo;
}

}  // namespace

Command health_command() {
  return {
      .name = "health",
      .summary = "Load this machine for a minute, and say whether it is well",
      .example = "bench health --duration 10min",
      .options = {{"device", "LIST", "The devices to load at once [all]", "Options", true},
                  {"duration", "TIME", "How long to go on; hours make a burn-in [60s]"},
                  sysfs_option(),
                  format_option(formats_with(&render::Format::health)),
                  out_option("Also write the verdict and the results as JSON, every few seconds"),
                  label_option()},
      .footer = "Exits 1 if a device is unwell, and 4 if one could not be loaded.",
      .run = run_health};
}

}  // namespace bench::cli
