#pragma once

#include <cstdint>
#include <string>

namespace bench::platform {

std::string host_name();
std::string operating_system();
std::string cpu_name();
std::int64_t total_host_bytes();

/// Returns how many bytes can be allocated without swapping, and without reaching the limit of a
/// cgroup or of `ulimit -v`.
std::int64_t free_host_bytes(const std::string& sysfs_root);

}  // namespace bench::platform
