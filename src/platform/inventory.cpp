#include "platform/inventory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <filesystem>

#include "bench/errors.hpp"
#include "platform/cpu/cgroup.hpp"
#include "platform/cpu/host.hpp"
#include "platform/cpu/sysfs.hpp"

namespace bench::platform {
namespace {

[[noreturn]] void refuse_name(const std::string& name) {
  throw InputError(fmt::format(
      "--device: unknown device '{}'; use cpu, cpu:0-3+8, cpu:big, cpu:little, cuda:N or all",
      name));
}

}  // namespace

Inventory::Inventory(std::string sysfs_root, CpuSet allowed)
    : sysfs_root_(std::move(sysfs_root)), allowed_(std::move(allowed)) {
  std::error_code ignored;
  if (sysfs_root_ != kDefaultSysfsRoot && !std::filesystem::is_directory(sysfs_root_, ignored)) {
    throw InputError(fmt::format("--sysfs-root: {} is not a folder", sysfs_root_));
  }
}

std::vector<DeviceInfo> Inventory::select(const std::vector<std::string>& names) {
  std::vector<DeviceInfo> devices;
  if (names.empty()) {
    devices.push_back(cpu());
    if (!cuda().devices.empty()) devices.push_back(cuda().devices.front());
  }
  // This error is thrown last, so that a malformed name later in the list is reported instead.
  std::exception_ptr missing;
  for (const std::string& name : names) {
    try {
      for (DeviceInfo& found : find(name)) {
        const auto same = [&](const DeviceInfo& device) { return device.id == found.id; };
        if (std::none_of(devices.begin(), devices.end(), same)) devices.push_back(std::move(found));
      }
    } catch (const UnavailableError&) {
      if (!missing) missing = std::current_exception();
    }
  }
  if (missing) std::rethrow_exception(missing);
  return devices;
}

std::vector<DeviceInfo> Inventory::everything() {
  if (cpu_clusters(sysfs_root_, allowed_).size() < 2) return select({"all"});
  return select({"cpu", "cpu:big", "cpu:little", "all"});
}

const CudaInventory& Inventory::cuda() {
  if (!cuda_) {
    cuda_ = find_cuda_devices();
    for (DeviceInfo& device : cuda_->devices) {
      device.cpus = allowed_;
      device.usable_threads = cpu().usable_threads;
    }
  }
  return *cuda_;
}

std::vector<DeviceInfo> Inventory::find(const std::string& name) {
  if (name == "cpu") return {cpu()};
  if (name == "cuda") return {gpu("0")};
  if (name.starts_with("cpu:")) return {cpu_subset(name.substr(name.find(':') + 1))};
  if (name.starts_with("cuda:")) return {gpu(name.substr(name.find(':') + 1))};
  if (name != "all") refuse_name(name);
  std::vector<DeviceInfo> devices = cuda().devices;
  devices.insert(devices.begin(), cpu());
  return devices;
}

DeviceInfo Inventory::cpu(const std::string& id, const CpuSet& cpus) const {
  DeviceInfo info;
  info.id = id;
  info.name = cpu_name();
  info.memory_bytes = total_host_bytes();
  info.cache_bytes = last_level_cache_bytes(sysfs_root_, cpus.front());
  info.cpus = cpus;
  // The quota is rounded down, because exceeding a cgroup's CPU quota throttles the whole process.
  const auto count = static_cast<double>(cpus.size());
  info.usable_threads =
      static_cast<int>(std::clamp(Cgroups{sysfs_root_}.cpu_quota().value_or(count), 1.0, count));
  return info;
}

DeviceInfo Inventory::cpu_subset(const std::string& which) const {
  const std::string name = "cpu:" + which;
  if (which == "big" || which == "little") {
    const std::vector<CpuSet> clusters = cpu_clusters(sysfs_root_, allowed_);
    if (which == "little" && clusters.size() < 2) {
      throw UnavailableError(
          fmt::format("cpu:little is unavailable: the usable cores form one cluster, cpu:{}",
                      format_cpu_set(clusters.front())));
    }
    return cpu(name, which == "big" ? clusters.front() : clusters.back());
  }
  const CpuSet cpus = parse_cpu_set(which, '+');
  if (cpus.empty()) refuse_name(name);
  if (!std::includes(allowed_.begin(), allowed_.end(), cpus.begin(), cpus.end())) {
    throw UnavailableError(fmt::format("{} is unavailable: this process may use only cpu:{}", name,
                                       format_cpu_set(allowed_)));
  }
  return cpu("cpu:" + format_cpu_set(cpus), cpus);
}

DeviceInfo Inventory::gpu(const std::string& ordinal) {
  const auto index = leading_integer(ordinal);
  if (!index || ordinal.find_first_not_of("0123456789") != std::string::npos) {
    refuse_name("cuda:" + ordinal);
  }
  const std::vector<DeviceInfo>& devices = cuda().devices;
  if (*index < std::ssize(devices)) return devices[static_cast<std::size_t>(*index)];
  throw UnavailableError(
      fmt::format("cuda:{} is unavailable: {}", ordinal,
                  devices.empty() ? cuda().why_none : "the last GPU is " + devices.back().id));
}

}  // namespace bench::platform
