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

/// Parses a list such as "0-3,8", with `separator` in place of the comma. Returns an empty set if
/// the text is malformed.
CpuSet parse_cpu_set(std::string_view text, char separator);

/// Formats a set as in "0-3+8", which is the form that `--device cpu:` takes.
std::string format_cpu_set(const CpuSet& cpus);

/// The folder in which sysfs describes a CPU.
std::string cpu_folder(const std::string& sysfs_root, int cpu);

/// A CPU and its SMT siblings, which together are one physical core.
CpuSet cpus_of_core(const std::string& sysfs_root, int cpu);

/// The affinity mask that this process was started with.
CpuSet allowed_cpus();

/// `cpus` split into kinds of core, fastest first.
std::vector<CpuSet> cpu_clusters(const std::string& sysfs_root, const CpuSet& cpus);

/// Returns the size of a CPU's largest cache, or 0 if it is unknown.
std::int64_t last_level_cache_bytes(const std::string& sysfs_root, int cpu);

}  // namespace bench::platform
