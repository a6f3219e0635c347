#pragma once

#include <map>
#include <string>
#include <string_view>

#include "sensors/gpu_sensors.hpp"

namespace bench::testing {

/// An NVML that has only the functions that a test gives it.
class FakeDriver {
 public:
  static constexpr const char* kBus = "00000000:3b:00.0";

  FakeDriver() {
    add(
        "nvmlInit_v2", +[] { return 0; });
    add(
        "nvmlDeviceGetHandleByPciBusId_v2",
        +[](const char* bus, void**) { return std::string_view(bus) == kBus ? 0 : 6; });
  }

  template <class Function>
  void add(const std::string& name, Function* function) {
    functions_[name] = reinterpret_cast<void*>(function);
  }

  template <class T, T kValue>
  void gives(const std::string& name) {
    add(
        name, +[](void*, T* value) {
          *value = kValue;
          return 0;
        });
  }

  platform::Nvml nvml() {
    return platform::Nvml([this](const char* name) { return functions_[name]; });
  }

  sensors::GpuSensors open(const std::string& bus = kBus) {
    DeviceInfo device;
    device.id = "cuda:0";
    device.pci_bus_id = bus;
    return sensors::GpuSensors(device, nvml());
  }

 private:
  std::map<std::string, void*> functions_;
};

}  // namespace bench::testing
