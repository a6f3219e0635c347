#include "platform/cpu/host.hpp"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "platform/cpu/cgroup.hpp"
#include "platform/cpu/sysfs.hpp"

namespace bench::platform {
namespace {

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

std::optional<std::int64_t> read_kibibytes(const std::string& path, std::string_view key) {
  const auto kibibytes = leading_integer(read_field(path, key));
  return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

}  // namespace

std::string host_name() { return system_names().nodename; }

std::string operating_system() {
  const utsname names = system_names();
  return std::string(names.sysname) + " " + names.release + " " + names.machine;
}

std::string cpu_name() {
  for (const char* key : {"model name", "Hardware", "Model"}) {
    if (std::string name = read_field("/proc/cpuinfo", key); !name.empty()) return name;
  }
  return system_names().machine;
}

std::int64_t total_host_bytes() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

std::int64_t free_host_bytes(const std::string& sysfs_root) {
  std::int64_t free = read_kibibytes("/proc/meminfo", "MemAvailable").value_or(total_host_bytes());
  free = std::min(free, Cgroups{sysfs_root}.free_memory_bytes().value_or(free));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const std::int64_t mapped = read_kibibytes("/proc/self/status", "VmSize").value_or(0);
    free = std::min(free, static_cast<std::int64_t>(limit.rlim_cur) - mapped);
  }
  return std::max<std::int64_t>(free, 0);
}

}  // namespace bench::platform
