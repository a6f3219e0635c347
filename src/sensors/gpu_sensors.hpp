#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/gpu_state.hpp"
#include "model/machine.hpp"
#include "model/vitals.hpp"
#include "platform/cuda/nvml.hpp"
#include "sensors/energy_sensor.hpp"

namespace bench::sensors {

/// What NVML tells of one GPU. It only reads, and any one reading may fail by itself.
class GpuSensors {
 public:
  /// NVML numbers GPUs in its own way, and sees those that CUDA hides, so it goes by identity.
  explicit GpuSensors(const DeviceInfo& device, platform::Nvml nvml = {});

  /// The cause and the cure, if nothing can be read.
  [[nodiscard]] const std::string& fault() const { return fault_; }

  /// Takes a few hundred microseconds.
  [[nodiscard]] GpuState state() const;

  /// The state, and what shows wear. NVML may not know of a slot that is narrower than the card.
  [[nodiscard]] Vitals vitals() const;

  /// The PIDs of the processes that have a compute context on it. Empty if NVML does not tell.
  [[nodiscard]] std::vector<int> processes() const;

  /// Its counter, with its power summed over time to check it. Without a counter, that sum alone.
  [[nodiscard]] EnergySensor energy() const;

 private:
  template <class T, class... Arguments>
  std::optional<T> get(const char* function, Arguments... arguments) const;

  [[nodiscard]] std::optional<double> temperature_c() const;
  [[nodiscard]] std::optional<double> power_w() const;
  [[nodiscard]] std::optional<double> counter_j() const;
  [[nodiscard]] std::optional<MemoryErrors> memory_errors() const;
  [[nodiscard]] std::optional<Remapping> remapping() const;
  [[nodiscard]] std::optional<PcieLink> link(const char* generation, const char* lanes) const;

  platform::Nvml nvml_;
  std::string id_;
  void* handle_ = nullptr;
  std::string fault_;
};

}  // namespace bench::sensors
