#include <fmt/core.h>

#include <algorithm>

#include "analysis/case_labels.hpp"
#include "analysis/heat_fit.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/heat_options.hpp"
#include "cli/heat_output.hpp"
#include "cli/progress.hpp"
#include "cli/wrapping.hpp"
#include "logs/temperature_log.hpp"
#include "platform/inventory.hpp"
#include "process/interrupt.hpp"
#include "runner/run_context.hpp"
#include "runner/session.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::cli {
namespace {

int fit_log(const Arguments& arguments) {
  for (const Option& option : heating_options() + Options{{"device", "", ""}}) {
    if (option.name != "sensor" && arguments.has(option.name))
      throw InputError("--fit heats nothing, so it cannot go with " + flag_name(option.name));
  }
  const std::optional<Interval> window = read_window(arguments);
  const logs::LogOptions options = read_log_options(arguments);
  const std::string path = arguments.get("fit");
  Paths paths;
  paths.reads("--fit", path);
  HeatOutput output(arguments, paths, path);
  output.record().context = runner::describe_run(arguments.invocation, {});
  logs::TemperatureLog trace = logs::read_temperature_log(path, options);
  double length_s = 0;
  for (HeatRun& run : trace.runs) {
    analysis::fit_run(run, window);
    if (!run.samples.empty())
      length_s = std::max(length_s, run.samples.back().time_s - run.samples.front().time_s);
  }
  if (window && window->low > length_s) {
    throw InputError(fmt::format("--window {} is beyond {}, which covers {}",
                                 arguments.get("window"), path, format_duration(length_s)));
  }
  output.record().heat = std::move(trace.runs);
  output.finish(true);
  for (const std::string& warning : trace.warnings)
    report_warning(fmt::format("{}: {}", path, warning));
  return output.all_identifiable() ? kDone : kAnswerIsNo;
}

int heat_with_command(const Arguments& arguments) {
  const studies::HeatSettings settings = read_heat_settings(arguments);
  HeatOutput output(arguments, {}, join(arguments.wrapped, " "));
  ProgressDisplay progress;
  studies::HeatStudy study(settings, progress, output.record(), [&] { output.save_so_far(); });
  runner::Plan plan{{}, {}, settings.sysfs_root};
  plan.devices = study.find_sensors(
      platform::Inventory(plan.sysfs_root).select(split(arguments.get("device", "cpu"), ',')));
  output.record().context = runner::describe_run(arguments.invocation, plan);
  process::Launch launch = wrapped_launch(arguments, output.format());
  launch.own_group = true;
  process::require_program(launch.words.front());  // Now, and not after the wait to settle.

  process::catch_interrupts();
  process::catch_quit();
  const auto finish = [&] {
    progress.clear();
    const auto made = std::ssize(*output.record().heat);
    const bool all = made == std::ssize(plan.devices) * settings.repeats;
    if (made > 0) output.finish(all && !process::interrupted());
  };
  int exit_code = 0;
  try {
    exit_code = study.heat_with_command(plan.devices, launch);
  } catch (const std::exception&) {
    finish();
    throw;
  }
  finish();
  return process::interrupted() ? kInterrupted : exit_code;
}

int heat_with_workload(const Workload& workload, const Arguments& arguments) {
  const Description description = workload.describe();
  const studies::HeatSettings settings = read_heat_settings(arguments);
  Paths paths;
  paths.add_arrays(description, arguments);
  HeatOutput output(without_parameters(description, arguments), paths, description.name);
  ProgressDisplay progress;
  studies::HeatStudy study(settings, progress, output.record(), [&] { output.save_so_far(); });
  const runner::Plan plan = study.plan(workload, read_request(description, arguments));
  report_input_arrays(plan);
  output.describe_load(analysis::CaseLabels(plan.specs()).title());
  runner::Session session({runner::describe_run(arguments.invocation, plan), std::nullopt},
                          progress);
  bool complete = false;
  session.attempt([&] {
    study.heat_with_workload(description, plan, session);
    complete = !process::interrupted();
  });
  if (session.finish(complete) && !output.record().results.empty())
    session.attempt([&] { output.finish(complete); });
  return session.exit_code(!output.all_identifiable());
}

int run_thermal(const Arguments& arguments) {
  if (arguments.has("fit") == !arguments.wrapped.empty())
    throw InputError("give one of a workload, '-- COMMAND...' and --fit FILE");
  if (arguments.has("fit")) return fit_log(arguments);
  for (const Option& option : fitting_options()) {
    if (arguments.has(option.name)) throw InputError(flag_name(option.name) + " goes with --fit");
  }
  return heat_with_command(arguments);
}

}  // namespace

Command thermal_command(const Workloads& workloads) {
  Command thermal{
      .name = "thermal",
      .summary = "Heat a device, and fit how hot it will get",
      .example = "bench thermal cnn --plot heat.png",
      .options = Options{{"device", "LIST", "Where a command runs, and whose sensor to read [cpu]",
                          "Heating", true}} +
                 heating_options() + fitting_options() + Options{sysfs_option()} +
                 heat_output_options(),
      .footer =
          "The load is a workload (see 'bench thermal WORKLOAD --help'), or a command after --.",
      .run = run_thermal,
      .wraps = true};
  const auto options_for = [](const Description& workload) {
    Options options = case_options(workload) +
                      only(method_options(), {"timeout", "no_verify", "choices", "sysfs_root"});
    std::erase_if(options, [](const Option& option) { return option.name == "cache"; });
    reword(options, "device",
           "cpu, cpu:0-3+8, cpu:big, cpu:little, cuda:N, all [those with a sensor]");
    return options + heating_options() + heat_output_options();
  };
  return with_forms(
      std::move(thermal), workloads,
      {options_for, "Exits 1 if a heating curve has no identifiable fit.", heat_with_workload});
}

}  // namespace bench::cli
