#include "sensors/survey.hpp"

#include "sensors/energy_meter.hpp"
#include "sensors/thermometers.hpp"

namespace bench::sensors {

std::vector<SensorInfo> survey(const std::vector<DeviceInfo>& devices,
                               const std::string& sysfs_root) {
  std::vector<SensorInfo> found;
  for (const EnergyDomain& domain : unmeasured(energy_sensors(devices, sysfs_root)).domains) {
    found.push_back({domain.name, "energy", domain.kind == DomainKind::gpu ? domain.name : "cpu",
                     domain.method ? name_of(*domain.method) : "", std::nullopt, domain.reason});
  }
  std::vector<std::string> chosen;
  const auto add = [&](const Thermometer& thermometer, const std::string& device) {
    const std::optional<HeatSample> sample = thermometer.read();
    found.push_back({thermometer.name, "temperature", device, thermometer.source,
                     sample ? std::optional(sample->temperature_c) : std::nullopt, ""});
  };
  for (const DeviceInfo& device : devices) {
    try {
      const Thermometer thermometer = thermometer_for(device, sysfs_root);
      add(thermometer, device.id);
      chosen.push_back(thermometer.source);
    } catch (const UnavailableError& error) {
      found.push_back({device.id, "temperature", device.id, "", std::nullopt, error.what()});
    }
  }
  for (const Thermometer& thermometer : sysfs_thermometers(sysfs_root)) {
    if (std::ranges::count(chosen, thermometer.source) == 0) add(thermometer, "");
  }
  return found;
}

}  // namespace bench::sensors
