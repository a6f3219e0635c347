#include "sensors/gpu_sensors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace bench::sensors {
namespace {

using platform::Nvml;

constexpr int kDieSensor = 0;
constexpr int kSmClock = 1;
constexpr int kMemoryClock = 2;

// The other bits, such as being idle, say nothing about the load.
constexpr std::array<std::pair<unsigned, const char*>, 5> kThrottleBits{{{0x4, kPowerCapReason},
                                                                         {0x8, kSlowdownReason},
                                                                         {0x20, kThermalReason},
                                                                         {0x40, kThermalReason},
                                                                         {0x80, "power-brake"}}};

template <class T>
std::optional<double> scaled(const std::optional<T>& value, double scale) {
  return value ? std::optional(static_cast<double>(*value) * scale) : std::nullopt;
}

}  // namespace

GpuSensors::GpuSensors(const DeviceInfo& device, Nvml nvml)
    : nvml_(std::move(nvml)), id_(device.id) {
  int status = nvml_.call("nvmlInit_v2");
  if (status == Nvml::kNoSuchFunction) {
    fault_ =
        "NVML (libnvidia-ml.so.1) is missing; install it with the driver, or give the "
        "container the 'utility' capability";
    return;
  }
  if (status == Nvml::kSuccess) {
    status = nvml_.call("nvmlDeviceGetHandleByUUID", device.uuid.c_str(), &handle_);
    if (status != Nvml::kSuccess)
      status = nvml_.call("nvmlDeviceGetHandleByPciBusId_v2", device.pci_bus_id.c_str(), &handle_);
  }
  if (status != Nvml::kSuccess) {
    fault_ = fmt::format("NVML cannot reach {}: {}; check that nvidia-smi works", id_,
                         nvml_.describe(status));
  }
}

template <class T, class... Arguments>
std::optional<T> GpuSensors::get(const char* function, Arguments... arguments) const {
  T value{};
  const bool read =
      fault_.empty() && nvml_.call(function, handle_, arguments..., &value) == Nvml::kSuccess;
  return read ? std::optional(value) : std::nullopt;
}

// CUDA 13 deprecates the second function of each pair, and older drivers lack the first.
std::optional<double> GpuSensors::temperature_c() const {
  struct Request {
    unsigned version = sizeof(Request) | 1U << 24;
    int sensor = kDieSensor;
    int degrees = 0;
  };
  if (const auto answer = get<Request>("nvmlDeviceGetTemperatureV")) return answer->degrees;
  return scaled(get<unsigned>("nvmlDeviceGetTemperature", kDieSensor), 1);
}

GpuState GpuSensors::state() const {
  auto bits = get<unsigned long long>("nvmlDeviceGetCurrentClocksEventReasons");
  if (!bits) bits = get<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons");
  GpuState state{scaled(get<unsigned>("nvmlDeviceGetClockInfo", kSmClock), 1e6),
                 scaled(get<unsigned>("nvmlDeviceGetClockInfo", kMemoryClock), 1e6),
                 temperature_c(), power_w()};
  if (bits) state.throttle_reasons.emplace();
  for (const auto& [bit, name] : kThrottleBits) {
    if ((bits.value_or(0) & bit) != 0) state.throttle_reasons->insert(name);
  }
  return state;
}

std::optional<MemoryErrors> GpuSensors::memory_errors() const {
  constexpr int kCorrected = 0;
  constexpr int kUncorrected = 1;
  constexpr int kSinceDriverLoaded = 0;
  const auto count = [&](int kind) {
    return get<unsigned long long>("nvmlDeviceGetTotalEccErrors", kind, kSinceDriverLoaded);
  };
  const auto corrected = count(kCorrected);
  const auto uncorrected = count(kUncorrected);
  if (!corrected || !uncorrected) return std::nullopt;
  return MemoryErrors{static_cast<std::int64_t>(*corrected),
                      static_cast<std::int64_t>(*uncorrected)};
}

// Cards before Ampere retire whole pages instead.
std::optional<Remapping> GpuSensors::remapping() const {
  std::array<unsigned, 2> rows_so_far{};
  unsigned pending = 0;
  if (const auto failed = get<unsigned>("nvmlDeviceGetRemappedRows", &rows_so_far.front(),
                                        &rows_so_far.back(), &pending)) {
    if (*failed != 0) return Remapping::failed;
  } else if (const auto retiring = get<unsigned>("nvmlDeviceGetRetiredPagesPendingStatus")) {
    pending = *retiring;
  } else {
    return std::nullopt;
  }
  return pending != 0 ? Remapping::pending : Remapping::none;
}

std::optional<PcieLink> GpuSensors::link(const char* generation, const char* lanes) const {
  const PcieLink found{static_cast<int>(get<unsigned>(generation).value_or(0)),
                       static_cast<int>(get<unsigned>(lanes).value_or(0))};
  return found.generation > 0 && found.lanes > 0 ? std::optional(found) : std::nullopt;
}

Vitals GpuSensors::vitals() const {
  return {state(), memory_errors(), remapping(),
          link("nvmlDeviceGetCurrPcieLinkGeneration", "nvmlDeviceGetCurrPcieLinkWidth"),
          link("nvmlDeviceGetMaxPcieLinkGeneration", "nvmlDeviceGetMaxPcieLinkWidth")};
}

std::vector<int> GpuSensors::processes() const {
  struct Process {
    unsigned pid;
    unsigned long long memory_bytes;
    unsigned gpu_instance;
    unsigned compute_instance;
  };
  constexpr unsigned kMostProcesses = 1024;
  if (!fault_.empty()) return {};
  for (const char* function :
       {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetComputeRunningProcesses_v2"}) {
    // Some drivers write longer entries than they should, so there is room to spare.
    std::vector<Process> found(2 * kMostProcesses);
    unsigned count = kMostProcesses;
    if (nvml_.call(function, handle_, &count, found.data()) != Nvml::kSuccess) continue;
    std::vector<int> pids(std::min(count, kMostProcesses));
    for (std::size_t i = 0; i < pids.size(); ++i) pids[i] = static_cast<int>(found[i].pid);
    return pids;
  }
  return {};
}

std::optional<double> GpuSensors::power_w() const {
  return scaled(get<unsigned>("nvmlDeviceGetPowerUsage"), 1e-3);
}

std::optional<double> GpuSensors::counter_j() const {
  return scaled(get<unsigned long long>("nvmlDeviceGetTotalEnergyConsumption"), 1e-3);
}

EnergySensor GpuSensors::energy() const {
  const auto missing = [&](const std::string& reason) {
    return EnergySensor{{id_, DomainKind::gpu, {}, {}, reason}};
  };
  if (!fault_.empty()) return missing(fault_);
  unsigned partitioned = 0;
  get<unsigned>("nvmlDeviceGetMigMode", &partitioned);
  if (partitioned != 0)
    return missing(id_ + " is a MIG slice, which has no energy of its own; use a whole GPU");

  auto integrate = [self = *this, total_j = 0.0, last_s = std::optional<double>()](
                       double now_s) mutable -> std::optional<double> {
    const std::optional<double> watts = self.power_w();
    if (!watts) return std::nullopt;
    total_j += *watts * (now_s - last_s.value_or(now_s));
    last_s = now_s;
    return total_j;
  };
  // Each is tried twice, since it may only have been not ready.
  if (counter_j() || counter_j()) {
    return {.domain = {id_, DomainKind::gpu, EnergyMethod::counter},
            .read_j = [self = *this](double) { return self.counter_j(); },
            .integrate_power_j = integrate};
  }
  if (!power_w() && !power_w())
    return missing(id_ +
                   " reports neither energy nor power; nvidia-smi -q -d POWER shows what it has");
  return {{id_, DomainKind::gpu, EnergyMethod::integrated_power}, integrate, kPowerLagS};
}

}  // namespace bench::sensors
