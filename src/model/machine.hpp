#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/problem.hpp"
#include "model/ceilings.hpp"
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
  std::string uuid;  ///< These two find its sensors, and stay out of result files.
  std::string pci_bus_id;

  std::optional<Ceilings> ceilings;  ///< If they were asked for. A case's own device has none.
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
  int usable_threads = 1;
  std::int64_t memory_bytes = 0;
};

using LibraryVersions = std::map<std::string, std::string>;

inline constexpr std::int64_t kMostShards = 100'000;

/// Which part of which suite a run was meant to cover.
struct SuitePart {
  std::string name;
  std::string fingerprint;  ///< Of the cases in the whole suite, so equal in all its shards.
  std::vector<std::int64_t> shards{1};  ///< Counted from 1.
  std::int64_t shard_count = 1;

  /// An incomplete merge, which merging the missing shards into will complete.
  bool lacks_only_shards = false;
};

inline std::string part_name(const std::optional<SuitePart>& part) {
  if (!part || part->shard_count == 1) return "the whole suite";
  if (part->shards.size() != 1) return "some shards";
  return "shard " + std::to_string(part->shards.front()) + "/" + std::to_string(part->shard_count);
}

/// Where, when and by what build results were measured.
struct RunContext {
  std::string version;
  std::string commit;
  std::string build_type;
  std::string compiler;
  std::vector<std::string> command;
  std::string date;
  HostInfo host;
  std::vector<DeviceInfo> devices;
  LibraryVersions libraries;
  std::optional<SuitePart> suite{};
};

}  // namespace bench
