#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/problem.hpp"
#include "json/fields.hpp"
#include "model/ceilings.hpp"
#include "model/gpu_rating.hpp"
#include "text/names.hpp"

namespace bench {

template <>
inline constexpr std::array kNames<DeviceKind>{"cpu", "cuda"};

inline constexpr const char* kDefaultSysfsRoot = "/sys";

/// A device that is known to exist.
struct DeviceInfo {
  std::string id;  ///< As `--device` names it.
  DeviceKind kind = DeviceKind::cpu;
  std::string name;
  std::int64_t memory_bytes = 0;
  std::int64_t cache_bytes = 0;  ///< The last level; 0 if unknown.

  /// The CPUs that the process runs on, and how many threads they and the cgroup quota allow.
  std::vector<int> cpus;
  int usable_threads = 1;

  // For a GPU only.
  int ordinal = 0;
  int multiprocessors = 0;
  std::string compute_capability;
  std::string driver;
  bool unified_memory = false;  ///< Its memory is the host's, as on a Jetson.
  std::optional<GpuRating> rating;
  std::string uuid;  ///< These two find its sensors, and stay out of result files.
  std::string pci_bus_id;

  std::optional<Ceilings> ceilings;  ///< If they were asked for. A case's own device has none.

  /// A result names its device by the first three keys alone, and so passes `kWorkerOnly`.
  void list_fields(auto& field, unsigned details = 0) {
    field("id", id, kRequired);
    field("kind", kind, kRequired);
    field("name", name);
    field("memory_bytes", memory_bytes, details);
    field("cache_bytes", cache_bytes, details | kNullIfEmpty);
    const unsigned of_cpu = kind == DeviceKind::cpu ? details : kWorkerOnly;
    field("cpus", cpus, of_cpu);
    field("usable_threads", usable_threads, of_cpu);
    const unsigned of_gpu = kind == DeviceKind::cpu ? kWorkerOnly : details;
    field("multiprocessors", multiprocessors, of_gpu);
    field("compute_capability", compute_capability, of_gpu);
    field("driver", driver, of_gpu);
    field("unified_memory", unified_memory, of_gpu);
    field("rating", rating, of_gpu);
    field("ordinal", ordinal, kWorkerOnly);
    field("uuid", uuid, kWorkerOnly);
    field("pci_bus_id", pci_bus_id, kWorkerOnly);
    field("ceilings", ceilings, details);
  }
};

/// The one of `devices` that has this id and model. It is added if there is none.
inline DeviceInfo& entry_for(std::vector<DeviceInfo>& devices, const DeviceInfo& device) {
  for (DeviceInfo& other : devices) {
    if (other.id == device.id && other.name == device.name) return other;
  }
  return devices.emplace_back(device);
}

struct SensorInfo {
  std::string name;
  std::string measures;  ///< "energy" or "temperature".
  std::string device;    ///< The one that it is used for, if any.
  std::string source;
  std::optional<double> temperature_c;
  std::string reason;  ///< The cause and the cure, if it is missing.

  void list_fields(auto& field) {
    field("name", name);
    field("measures", measures);
    field("device", device, kNullIfEmpty);
    field("source", source, kNullIfEmpty);
    field.computed("available", [&] { return reason.empty(); });
    field("temperature_c", temperature_c, kSigned);
    field("reason", reason, kNullIfEmpty);
  }
};

/// Of sensors or domains that are missing, the first that gives each reason.
template <class Missing>
std::vector<Missing> one_for_each_reason(const std::vector<Missing>& all) {
  std::vector<Missing> firsts;
  for (const Missing& item : all) {
    if (!item.reason.empty() && std::ranges::count(firsts, item.reason, &Missing::reason) == 0)
      firsts.push_back(item);
  }
  return firsts;
}

struct HostInfo {
  std::string name;
  std::string os;
  std::string cpu;
  std::string simd;
  int usable_threads = 0;  ///< 0 if a file does not say.
  std::int64_t memory_bytes = 0;

  // What a container or a job allows, if it sets a limit. The quota is in CPUs.
  std::optional<double> cpu_quota{};
  std::optional<std::int64_t> memory_limit_bytes{};

  void list_fields(auto& field) {
    field("name", name);
    field("os", os);
    field("cpu", cpu);
    field("simd", simd);
    field("usable_threads", usable_threads);
    field("memory_bytes", memory_bytes);
    field("cpu_quota", cpu_quota, kOmitIfEmpty);
    field("memory_limit_bytes", memory_limit_bytes, kOmitIfEmpty);
  }
};

using LibraryVersions = std::map<std::string, std::string>;

}  // namespace bench
