// The limits that a container or a scheduler's job puts on this process, under either version of
// cgroups.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/machine.hpp"

namespace bench::platform {

/// This process's cgroup and its ancestors, of which the tightest counts.
struct Cgroups {
  std::string sysfs_root = kDefaultSysfsRoot;

  /// It is always read too. In a container, `sysfs_root` may be the host's, in which the process's
  /// cgroup has a path that the process cannot know.
  std::string own_sysfs_root = kDefaultSysfsRoot;

  std::string membership = "/proc/self/cgroup";

  /// How many CPUs' worth of time the quota gives, if there is one.
  [[nodiscard]] std::optional<double> cpu_quota() const;

  /// For how long quotas have stopped its threads, summed over the CPUs.
  [[nodiscard]] double throttled_s() const;

  [[nodiscard]] std::optional<std::int64_t> memory_limit_bytes() const;

  /// The memory that is left under the limit. The page cache counts as free.
  [[nodiscard]] std::optional<std::int64_t> free_memory_bytes() const;
};

}  // namespace bench::platform
