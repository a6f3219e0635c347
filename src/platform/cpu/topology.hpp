// Which CPUs there are, of what kinds, and how much of them this process may use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench::platform {

/// CPU numbers, ascending.
using CpuSet = std::vector<int>;

inline constexpr int kMaxCpus = 8192;

/// Reads "0-3,8", with `separator` for the comma. Empty if the text is anything else.
CpuSet parse_cpu_set(std::string_view text, char separator);

/// "0-3+8", as `--device cpu:` takes it.
std::string format_cpu_set(const CpuSet& cpus);

/// The affinity mask that this process was started with.
CpuSet allowed_cpus();

/// How many CPUs' worth of time the tightest cgroup quota gives, if there is one.
std::optional<double> cpu_quota(const std::string& sysfs_root,
                                const std::string& membership = "/proc/self/cgroup");

/// `cpus` split into kinds of core, fastest first.
std::vector<CpuSet> cpu_clusters(const std::string& sysfs_root, const CpuSet& cpus);

/// The size of one CPU's largest cache, or 0.
std::int64_t last_level_cache_bytes(const std::string& sysfs_root, int cpu);

}  // namespace bench::platform
