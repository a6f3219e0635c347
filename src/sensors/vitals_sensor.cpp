#include "sensors/vitals_sensor.hpp"

#include <algorithm>
#include <utility>

#include "bench/errors.hpp"
#include "platform/cpu/sysfs.hpp"
#include "platform/cpu/topology.hpp"
#include "sensors/gpu_sensors.hpp"
#include "sensors/thermometers.hpp"

namespace bench::sensors {
namespace {

using Files = std::vector<std::string>;

// Empty if none of them can be read.
std::optional<std::int64_t> sum_of(const Files& files) {
  std::optional<std::int64_t> sum;
  for (const std::string& file : files) {
    if (const auto count = platform::read_integer(file)) sum = sum.value_or(0) + *count;
  }
  return sum;
}

// The slot is the port above the card in the tree of PCI devices. NVML writes the card's address
// with four more digits than sysfs does.
std::optional<std::int64_t> slot_lanes(const DeviceInfo& gpu, const std::string& sysfs_root) {
  const std::string address =
      gpu.pci_bus_id.substr(std::min<std::size_t>(4, gpu.pci_bus_id.size()));
  return platform::read_integer(sysfs_root + "/bus/pci/devices/" + address + "/../max_link_width");
}

class CpuVitals {
 public:
  CpuVitals(const DeviceInfo& cpu, const std::string& sysfs_root) {
    try {
      thermometer_ = thermometer_for(cpu, sysfs_root);
    } catch (const UnavailableError&) {
      thermometer_.read = [] { return std::nullopt; };
    }
    for (const int number : cpu.cpus) {
      for (const char* file : {"core_throttle_count", "package_throttle_count"})
        throttle_counters_.push_back(platform::cpu_folder(sysfs_root, number) +
                                     "/thermal_throttle/" + file);
    }
    for (const std::string& folder :
         platform::list_folder(sysfs_root + "/class/thermal", "cooling_device")) {
      if (platform::read_line(folder + "/type").find("cpufreq") != std::string::npos)
        cooling_states_.push_back(folder + "/cur_state");
    }
    for (const std::string& folder :
         platform::list_folder(sysfs_root + "/devices/system/edac/mc", "mc")) {
      corrected_counters_.push_back(folder + "/ce_count");
      uncorrected_counters_.push_back(folder + "/ue_count");
    }
  }

  Vitals operator()() {
    Vitals vitals;
    if (const auto sample = thermometer_.read()) vitals.state.temperature_c = sample->temperature_c;
    vitals.state.throttle_reasons = throttle_reasons();
    const auto corrected = sum_of(corrected_counters_);
    const auto uncorrected = sum_of(uncorrected_counters_);
    if (corrected && uncorrected) vitals.memory_errors = {*corrected, *uncorrected};
    return vitals;
  }

 private:
  // Intel's CPUs count the times that they throttled themselves. On Arm boards Linux lowers the
  // clock itself, and a cooling state above 0 shows that.
  std::optional<std::set<std::string>> throttle_reasons() {
    const std::optional<std::int64_t> events = sum_of(throttle_counters_);
    const std::optional<std::int64_t> cooling = sum_of(cooling_states_);
    if (!events && !cooling) return std::nullopt;
    const std::optional<std::int64_t> earlier = std::exchange(events_, events);
    if (cooling > 0 || (earlier && events > earlier)) return std::set<std::string>{kThermalReason};
    return std::set<std::string>();
  }

  Thermometer thermometer_;
  Files throttle_counters_;
  Files cooling_states_;
  Files corrected_counters_;
  Files uncorrected_counters_;
  std::optional<std::int64_t> events_;
};

}  // namespace

VitalsSensor vitals_sensor(const DeviceInfo& device, const std::string& sysfs_root,
                           const platform::Nvml& nvml) {
  if (device.kind == DeviceKind::cpu) return CpuVitals(device, sysfs_root);
  return [gpu = GpuSensors(device, nvml), lanes = slot_lanes(device, sysfs_root)] {
    Vitals vitals = gpu.vitals();
    if (vitals.allowed_link && lanes > 0)
      vitals.allowed_link->lanes = std::min(vitals.allowed_link->lanes, static_cast<int>(*lanes));
    return vitals;
  };
}

}  // namespace bench::sensors
