// Which of a device's CPUs the threads of a case get.
#pragma once

#include <string>
#include <vector>

#include "platform/cpu/topology.hpp"

namespace bench::platform {

/// Returns `cpus` in the order in which threads should take them: one on each physical core, the
/// fastest kind first and socket by socket, and then the cores' other CPUs. Those that are `busy`
/// come last, and just before them those that share a core with a busy one.
std::vector<int> cpus_by_preference(const std::string& sysfs_root, const CpuSet& cpus,
                                    const CpuSet& busy = {});

/// CPUs that other bench processes keep away from for as long as this exists, if they have a
/// choice. So two runs that start together, and both find the machine idle, still do not collide.
class CpuClaim {
 public:
  /// Takes the first `count` of `preferred` that nobody has claimed. If there are too few of those,
  /// it shares the first of the others.
  CpuClaim(const std::string& sysfs_root, const std::vector<int>& preferred, int count);
  ~CpuClaim();
  CpuClaim(const CpuClaim&) = delete;
  CpuClaim& operator=(const CpuClaim&) = delete;

  [[nodiscard]] const std::vector<int>& cpus() const { return cpus_; }

 private:
  bool try_to_claim(const std::string& folder);

  std::vector<int> cpus_;
  std::vector<int> locked_folders_;
};

}  // namespace bench::platform
