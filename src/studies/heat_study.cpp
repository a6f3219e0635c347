#include "studies/heat_study.hpp"

#include <fmt/core.h>

#include "analysis/heat_fit.hpp"
#include "cli/console.hpp"
#include "platform/inventory.hpp"
#include "process/interrupt.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

constexpr double kMostHeatSamples = 1e6;
constexpr std::int64_t kMostRepeats = 1000;

sensors::Thermometer chosen_thermometer(const DeviceInfo& device, const Arguments& arguments) {
  const std::string sysfs_root = read_sysfs_root(arguments);
  const std::string name = arguments.get("sensor");
  if (name.empty()) return sensors::thermometer_for(device, sysfs_root);
  if (name != "cpu" && !name.starts_with("cuda"))
    return sensors::thermometer_named(name, sysfs_root);
  return sensors::thermometer_for(platform::Inventory(sysfs_root).select({name}).front(),
                                  sysfs_root);
}

}  // namespace

Options heating_options() {
  return {
      {"duration", "TIME", "How long to load each device, at most [30s]", "Heating"},
      {"settle", "TIME", "The longest wait for a steady temperature before that [30s]", "Heating"},
      {"cooldown", "TIME", "How long to record the cooling [10s]", "Heating"},
      {"interval", "TIME", "Time between samples [0.1s]", "Heating"},
      {"repeats", "N", "How many times to heat each device [1]", "Heating"},
      {"abort_at", "DEGREES", "Stop the load at this many °C", "Heating"},
      {"sensor", "NAME", "One that 'bench devices' lists, or a file of millidegrees", "Heating"}};
}

HeatStudy::HeatStudy(const Arguments& arguments) : arguments_(arguments) {
  using Text = const std::string&;
  with_option(arguments, "duration", [&](Text text) { rules_.duration_s = parse_duration(text); });
  with_option(arguments, "interval", [&](Text text) { rules_.interval_s = parse_duration(text); });
  with_option(arguments, "settle",
              [&](Text text) { rules_.settle_s = parse_duration_or_zero(text); });
  with_option(arguments, "cooldown",
              [&](Text text) { rules_.cooldown_s = parse_duration_or_zero(text); });
  with_option(arguments, "abort_at",
              [&](Text text) { rules_.abort_at_c = parse_temperature(text); });
  with_option(arguments, "repeats",
              [&](Text text) { repeats_ = parse_integer(text, 1, kMostRepeats); });
  const double samples =
      (rules_.duration_s + rules_.cooldown_s) / rules_.interval_s * static_cast<double>(repeats_);
  if (samples > kMostHeatSamples) {
    throw InputError(
        fmt::format("that is {:.0f} samples a device, and the most is {:.0f}; raise --interval",
                    samples, kMostHeatSamples));
  }
}

std::vector<DeviceInfo> HeatStudy::equip(const std::vector<DeviceInfo>& devices) {
  std::vector<DeviceInfo> equipped;
  std::vector<std::string> lacks;
  for (const DeviceInfo& device : devices) {
    try {
      thermometers_[device.id] = chosen_thermometer(device, arguments_);
      equipped.push_back(device);
    } catch (const UnavailableError& error) {
      if (arguments_.has("device") || arguments_.has("sensor")) throw;
      lacks.emplace_back(error.what());
    }
  }
  if (equipped.empty()) throw UnavailableError(join(lacks, "; and "));
  for (const std::string& lack : lacks) report_warning(lack);
  return equipped;
}

void HeatStudy::heat(studies::Load& load, const HeatRun& which, ProgressDisplay& progress,
                     HeatOutput& output) const {
  studies::HeatingRules rules = rules_;
  rules.go_on = [&](const char* phase, double left_s) {
    const runner::Progress news{phase, left_s};
    progress.update(&news);
    return !process::interrupted();
  };
  HeatRun run = studies::record_heating(load, thermometers_.at(which.device), rules);
  if (run.samples.empty() && process::interrupted()) return;
  run.device = which.device;
  run.case_name = which.case_name;
  run.repeat = which.repeat;
  analysis::fit_run(run);
  output.runs.push_back(std::move(run));
  output.save_so_far();
  const HeatRun& made = output.runs.back();
  if (made.ended_by == LoadEnd::no_sensor)
    throw UnavailableError(made.sensor + " stopped answering, so --abort-at ended the load");
  if (made.ended_by == LoadEnd::too_hot && made.load_s == 0)
    throw InputError(fmt::format("--abort-at: {} is already at {:g} °C, so it was not loaded",
                                 made.device, made.samples.front().temperature_c));
}

}  // namespace bench::cli
