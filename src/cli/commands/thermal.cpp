#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/case_labels.hpp"
#include "analysis/heat_fit.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/wrapping.hpp"
#include "logs/temperature_log.hpp"
#include "platform/inventory.hpp"
#include "process/interrupt.hpp"
#include "runner/run_context.hpp"
#include "runner/session.hpp"
#include "studies/heat_study.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::cli {
namespace {

// Either end may be left out.
Interval parse_window(const std::string& text) {
  const std::vector<std::string> ends = split(text, ':');
  if (ends.size() != 2)
    throw InputError(fmt::format("'{}' is not FROM:TO in seconds, such as 2:7", text));
  const Interval window{ends[0].empty() ? 0 : parse_duration_or_zero(ends[0]),
                        ends[1].empty() ? INFINITY : parse_duration_or_zero(ends[1])};
  if (window.low >= window.high) throw InputError(fmt::format("{} must end after it starts", text));
  return window;
}

int fit_log(const Arguments& arguments) {
  for (const Option& option : heating_options() + Options{{"device", "", ""}}) {
    if (option.name != "sensor" && arguments.has(option.name))
      throw InputError("--fit heats nothing, so it cannot go with " + flag_name(option.name));
  }
  std::optional<Interval> window;
  with_option(arguments, "window", [&](const std::string& text) { window = parse_window(text); });
  const std::string path = arguments.get("fit");
  Paths paths;
  paths.reads("--fit", path);
  HeatOutput output(arguments, paths, path);
  output.context = describe_run(arguments, {});
  logs::TemperatureLog trace = logs::read_temperature_log(path, arguments.get("sensor"));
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
  output.runs = std::move(trace.runs);
  output.finish(true);
  for (const std::string& warning : trace.warnings)
    report_warning(fmt::format("{}: {}", path, warning));
  return output.all_identifiable() ? kDone : kAnswerIsNo;
}

// Returns the command's exit code. Once it has failed, more runs would heat nothing.
int run_command_on_each(const std::vector<DeviceInfo>& devices, process::Launch launch,
                        const HeatStudy& study, HeatOutput& output) {
  ProgressDisplay progress;
  progress.expect(devices.size() * study.repeats());
  for (const DeviceInfo& device : devices) {
    launch.cpus = device.cpus;
    for (std::int64_t repeat = 1; repeat <= study.repeats(); ++repeat) {
      studies::CommandLoad load(launch);
      progress.begin_case(device.id, 0);
      study.heat(load, {device.id, repeat}, progress, output);
      if (process::interrupted()) return kInterrupted;
      if (const int code = output.runs.back().exit_code.value_or(0); code != 0) return code;
    }
  }
  return 0;
}

int heat_with_command(const Arguments& arguments) {
  HeatStudy study(arguments);
  HeatOutput output(arguments, {}, join(arguments.wrapped, " "));
  runner::Plan plan{{}, {}, read_sysfs_root(arguments)};
  plan.devices = study.equip(
      platform::Inventory(plan.sysfs_root).select(split(arguments.get("device", "cpu"), ',')));
  output.context = describe_run(arguments, plan);
  process::Launch launch = wrapped_launch(arguments, output.format());
  launch.own_group = true;
  process::require_program(launch.words.front());  // Now, and not after the wait to settle.

  process::catch_interrupts();
  process::catch_quit();
  const auto finish = [&] {
    const bool all = std::ssize(output.runs) == std::ssize(plan.devices) * study.repeats();
    if (!output.runs.empty()) output.finish(all && !process::interrupted());
  };
  int exit_code = 0;
  try {
    exit_code = run_command_on_each(plan.devices, launch, study, output);
  } catch (const std::exception&) {
    finish();
    throw;
  }
  finish();
  return process::interrupted() ? kInterrupted : exit_code;
}

// A parameter that by default names several problems, as cnn's models. Each is a load of its own.
bool names_loads(const Parameter& parameter) {
  return !parameter.variant && split(parameter.default_value, ',').size() > 1;
}

// Empty if the workload has only one load.
std::string load_name(const Description& description, const CaseSpec& spec) {
  std::vector<std::string> parts;
  for (const Parameter& parameter : description.parameters) {
    if (names_loads(parameter))
      parts.push_back(parameter.name + "=" + to_string(spec.params.at(parameter.name)));
  }
  return join(parts, " ");
}

runner::Plan plan_loads(const Workload& workload, const Arguments& arguments, HeatStudy& study) {
  const Description description = workload.describe();
  runner::Request request = read_request(description, arguments);
  for (const Parameter& parameter : description.parameters) {
    if (names_loads(parameter)) request.params.try_emplace(parameter.name, parameter.default_value);
  }
  request.first_defaults = true;
  request.method.sustain = true;
  request.method.stopping.max_time_s = 1;  // The time is only a by-product of the check.
  runner::Plan plan = runner::make_plan(workload, request);
  std::set<std::string> loads;
  for (const CaseSpec* spec : plan.specs()) loads.insert(load_name(description, *spec));
  if (plan.jobs.size() > plan.devices.size() * loads.size()) {
    throw InputError(fmt::format(
        "thermal takes one case for each device, but this is a sweep of {}", plan.jobs.size()));
  }
  plan.devices = study.equip(plan.devices);
  std::erase_if(plan.jobs, [&](const runner::Job& job) {
    return std::ranges::count(plan.devices, job.planned.spec.device.id, &DeviceInfo::id) == 0;
  });
  plan.require_a_possible_case();
  return plan;
}

// Each run starts from a fresh worker, which has checked its answer.
void heat_each(const Description& description, const runner::Plan& plan, const HeatStudy& study,
               Session& session, HeatOutput& output) {
  session.progress().expect(plan.jobs.size() * study.repeats());
  for (const runner::Job& job : plan.jobs) {
    HeatRun which{.device = job.planned.spec.device.id,
                  .case_name = load_name(description, job.planned.spec)};
    const std::string name = which.subject();
    for (; which.repeat <= study.repeats(); ++which.repeat) {
      session.runner().replace_worker();
      const std::size_t place = output.results.size();
      if (!session.measure(place, job, name)) return;
      const Result& result = output.results.emplace_back(*session.recorder().find(place));
      output.context = session.recorder().context();
      if (result.status == Status::skipped) report_warning(name + " was skipped: " + result.reason);
      if (!result.timings) break;
      studies::WorkloadLoad load(session.runner().worker());
      study.heat(load, which, session.progress(), output);
      if (load.fault().empty()) continue;
      session.report_failure(name + ": " + load.fault());
      break;
    }
  }
}

int heat_with_workload(const Workload& workload, const Arguments& arguments) {
  HeatStudy study(arguments);
  Paths paths;
  paths.add_arrays(workload.describe(), arguments);
  HeatOutput output(arguments, paths, workload.describe().name);
  const runner::Plan plan = plan_loads(workload, arguments, study);
  output.describe_load(analysis::CaseLabels(plan.specs()).title());
  Session session({describe_run(arguments, plan), std::nullopt});
  bool complete = false;
  session.attempt([&] {
    heat_each(workload.describe(), plan, study, session, output);
    complete = !process::interrupted();
  });
  if (session.finish(complete) && !output.results.empty())
    session.attempt([&] { output.finish(complete); });
  return session.exit_code(!output.all_identifiable());
}

int run_thermal(const Arguments& arguments) {
  if (arguments.has("fit") == !arguments.wrapped.empty())
    throw InputError("give one of a workload, '-- COMMAND...' and --fit FILE");
  if (arguments.has("fit")) return fit_log(arguments);
  if (arguments.has("window")) throw InputError("--window goes with --fit");
  return heat_with_command(arguments);
}

}  // namespace

Command thermal_command(const Workloads& workloads) {
  Command thermal{
      .name = "thermal",
      .summary = "Heat a device, and fit how hot it will get",
      .group = "Commands",
      .options =
          Options{{"device", "LIST", "Where a command runs, and whose sensor to read [cpu]",
                   "Heating", true}} +
          heating_options() +
          Options{{"fit", "FILE", "Fit a log, in which --sensor then names the column", "Fitting"},
                  {"window", "FROM:TO", "Fit only these seconds, counted from its first row",
                   "Fitting"},
                  sysfs_option()} +
          heat_output_options(),
      .footer =
          "The load is a workload (see 'bench thermal WORKLOAD --help'), or a command after --.",
      .run = run_thermal,
      .wraps = true};
  for (const auto& workload : workloads) {
    const Description description = workload->describe();
    Options options =
        case_options(description) + only(method_options(), {"no_verify", "choices", "sysfs_root"});
    std::erase_if(options, [](const Option& option) { return option.name == "cache"; });
    thermal.forms.push_back({description.name, thermal.summary, "",
                             options + heating_options() + heat_output_options(),
                             "Exits 1 if a heating curve has no identifiable fit.",
                             [workload](const Arguments& arguments) {
                               return heat_with_workload(*workload, arguments);
                             }});
  }
  return thermal;
}

}  // namespace bench::cli
