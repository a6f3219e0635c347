#include "sensors/thermometers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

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

std::optional<std::int64_t> socket_of(const std::string& cpu_folder) {
  return platform::read_integer(cpu_folder + "/topology/physical_package_id");
}

std::int64_t socket_of(const DeviceInfo& device, const std::string& sysfs_root) {
  return socket_of(fmt::format("{}/devices/system/cpu/cpu{}", sysfs_root, device.cpus.front()))
      .value_or(0);
}

// Parts of names, in lower case and best first. A name is matched with a "^" before it and a "$"
// after it. The first zone is often not the CPU at all.
std::vector<std::string> preferences(const DeviceInfo& device, const std::string& sysfs_root) {
  std::vector<std::string> parts;
  if (device.id == "cpu:big" || device.id == "cpu:little") {
    const std::string cluster = device.id.substr(device.id.find(':') + 1);
    parts = {"^" + cluster, "^cpu-" + cluster, "^cpu_" + cluster};
  }
  parts.insert(parts.end(),
               {fmt::format("/package id {}$", socket_of(device, sysfs_root)), "/package",
                "^x86_pkg_temp", "/tdie", "/tctl", "^k10temp/temp1$", "^cpu-therm", "^cpu_therm",
                "^coretemp/", "^cpu", "^bigcore", "^cls", "^cluster", "^core", "cpu", "^soc"});
  return parts;
}

// Each socket may have a chip of the same name, or several. They are listed in the sockets' order.
Thermometer on_socket_of(const DeviceInfo& device, const std::string& name,
                         std::vector<Thermometer> all, const std::string& sysfs_root) {
  std::erase_if(all, [&](const Thermometer& other) { return other.name != name; });
  std::set<std::int64_t> sockets{socket_of(device, sysfs_root)};
  for (const std::string& cpu : platform::list_folder(sysfs_root + "/devices/system/cpu", "cpu")) {
    if (const auto socket = socket_of(cpu)) sockets.insert(*socket);
  }
  const auto place = std::distance(sockets.begin(), sockets.find(socket_of(device, sysfs_root)));
  return all[place * all.size() / sockets.size()];
}

// Their numbers follow the order in which drivers started, but their devices' addresses are fixed.
std::vector<std::string> chips_by_address(const std::string& sysfs_root) {
  std::vector<std::string> chips = platform::list_folder(sysfs_root + "/class/hwmon", "");
  std::ranges::stable_sort(chips, {}, [](const std::string& chip) {
    std::error_code ignored;
    return std::filesystem::read_symlink(chip + "/device", ignored).filename().string();
  });
  return chips;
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
  for (const std::string& chip : chips_by_address(sysfs_root)) {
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
  for (const std::string& part : preferences(device, sysfs_root)) {
    for (const Thermometer& thermometer : all) {
      if (("^" + lower_case(thermometer.name) + "$").find(part) != std::string::npos)
        return on_socket_of(device, thermometer.name, all, sysfs_root);
    }
  }
  throw UnavailableError(fmt::format("the temperature of {} is unavailable: {}{}", device.id,
                                     all.empty() ? "" : "no sensor is known to be the CPU's; ",
                                     choices_among(all, sysfs_root)));
}

Thermometer thermometer_named(const std::string& name, const DeviceInfo& device,
                              const std::string& sysfs_root) {
  const std::vector<Thermometer> all = sysfs_thermometers(sysfs_root);
  for (const Thermometer& thermometer : all) {
    if (thermometer.source == name) return thermometer;
    if (thermometer.name == name) return on_socket_of(device, name, all, sysfs_root);
  }
  for (const Thermometer& thermometer : all) {
    if (thermometer.name.starts_with(name + "/"))
      return on_socket_of(device, thermometer.name, all, sysfs_root);
  }
  std::error_code ignored;
  Thermometer file = from_file(name, name, name);
  if (std::filesystem::is_regular_file(name, ignored) && file.read()) return file;
  throw UnavailableError(
      fmt::format("the sensor '{}' is unavailable; {}", name, choices_among(all, sysfs_root)));
}

}  // namespace bench::sensors
