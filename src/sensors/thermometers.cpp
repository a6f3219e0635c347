#include "sensors/thermometers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "platform/cpu/sysfs.hpp"
#include "sensors/gpu_sensors.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"

namespace bench::sensors {
namespace {

std::string last_part(const std::string& path) { return std::filesystem::path(path).filename(); }

Thermometer from_file(std::string name, std::string source, const std::string& path) {
  return {std::move(name), std::move(source), [path]() -> std::optional<HeatSample> {
            const std::optional<std::int64_t> millidegrees = platform::read_integer(path);
            const double degrees = millidegrees ? static_cast<double>(*millidegrees) / 1000 : NAN;
            if (!is_plausible_temperature(degrees)) return std::nullopt;
            return HeatSample{0, degrees};
          }};
}

Thermometer from_gpu(const DeviceInfo& device) {
  const GpuSensors gpu(device);
  Thermometer thermometer{
      device.id, "NVML", [gpu]() -> std::optional<HeatSample> {
        const GpuState state = gpu.state();
        if (!is_plausible_temperature(state.temperature_c.value_or(NAN))) return std::nullopt;
        HeatSample sample{0, *state.temperature_c, {}, state.power_w, state.sm_clock_hz};
        if (state.throttle_reasons) sample.throttled = state.is_throttled();
        return sample;
      }};
  if (thermometer.read() || thermometer.read()) return thermometer;
  throw UnavailableError(
      fmt::format("the temperature of {} is unavailable: {}", device.id,
                  gpu.fault().empty() ? "NVML does not report it; name another sensor with --sensor"
                                      : gpu.fault()));
}

// The starts of names, in lower case and best first. The first zone is often not the CPU at all.
std::vector<std::string> preferences(const DeviceInfo& device, const std::string& sysfs_root) {
  std::vector<std::string> starts;
  if (device.id == "cpu:big" || device.id == "cpu:little") {
    const std::string cluster = device.id.substr(device.id.find(':') + 1);
    starts = {cluster, "cpu-" + cluster, "cpu_" + cluster};
  }
  const std::string socket = platform::read_line(fmt::format(
      "{}/devices/system/cpu/cpu{}/topology/physical_package_id", sysfs_root, device.cpus.front()));
  starts.insert(starts.end(), {"coretemp/package id " + socket, "coretemp/package", "x86_pkg_temp",
                               "k10temp/tdie", "k10temp/tctl", "k10temp/temp1", "cpu-therm",
                               "cpu_therm", "coretemp/", "cpu"});
  return starts;
}

std::string choices_among(const std::vector<Thermometer>& all, const std::string& sysfs_root) {
  if (all.empty()) {
    return fmt::format(
        "{}/class has no thermal zone or hwmon sensor that can be read, as in most "
        "virtual machines; in a container, give the host's sysfs as --sysfs-root",
        sysfs_root);
  }
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Thermometer& thermometer : all) names.push_back(thermometer.name);
  return "--sensor takes any of " + join(names, ", ");
}

}  // namespace

std::vector<Thermometer> sysfs_thermometers(const std::string& sysfs_root) {
  std::vector<Thermometer> all;
  for (const std::string& zone :
       platform::list_folder(sysfs_root + "/class/thermal", "thermal_zone")) {
    const std::string type = platform::read_line(zone + "/type");
    all.push_back(
        from_file(type.empty() ? last_part(zone) : type, last_part(zone), zone + "/temp"));
  }
  for (const std::string& chip : platform::list_folder(sysfs_root + "/class/hwmon", "")) {
    for (const std::string& input : platform::list_folder(chip, "temp")) {
      if (!input.ends_with("_input")) continue;
      const std::string stem = input.substr(0, input.rfind('_'));
      const std::string label = platform::read_line(stem + "_label");
      all.push_back(from_file(
          platform::read_line(chip + "/name") + "/" + (label.empty() ? last_part(stem) : label),
          last_part(chip) + "/" + last_part(stem), input));
    }
  }
  std::erase_if(all, [](const Thermometer& thermometer) { return !thermometer.read(); });
  return all;
}

Thermometer thermometer_for(const DeviceInfo& device, const std::string& sysfs_root) {
  if (device.kind == DeviceKind::cuda) return from_gpu(device);
  const std::vector<Thermometer> all = sysfs_thermometers(sysfs_root);
  for (const std::string& start : preferences(device, sysfs_root)) {
    for (const Thermometer& thermometer : all) {
      if (lower_case(thermometer.name).starts_with(start)) return thermometer;
    }
  }
  throw UnavailableError(fmt::format("the temperature of {} is unavailable: {}{}", device.id,
                                     all.empty() ? "" : "no sensor is known to be the CPU's; ",
                                     choices_among(all, sysfs_root)));
}

Thermometer thermometer_named(const std::string& name, const std::string& sysfs_root) {
  const std::vector<Thermometer> all = sysfs_thermometers(sysfs_root);
  for (const Thermometer& thermometer : all) {
    if (thermometer.name == name || thermometer.source == name) return thermometer;
  }
  for (const Thermometer& thermometer : all) {
    if (thermometer.name.starts_with(name + "/")) return thermometer;
  }
  std::error_code ignored;
  Thermometer file = from_file(name, name, name);
  if (std::filesystem::is_regular_file(name, ignored) && file.read()) return file;
  throw UnavailableError(
      fmt::format("the sensor '{}' is unavailable; {}", name, choices_among(all, sysfs_root)));
}

}  // namespace bench::sensors
