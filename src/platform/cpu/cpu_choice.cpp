#include "platform/cpu/cpu_choice.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <map>
#include <tuple>

#include "platform/cpu/sysfs.hpp"

namespace bench::platform {

std::vector<int> cpus_by_preference(const std::string& sysfs_root, const CpuSet& cpus,
                                    const CpuSet& busy) {
  const auto is_busy = [&](int cpu) { return std::ranges::binary_search(busy, cpu); };
  const std::vector<CpuSet> clusters = cpu_clusters(sysfs_root, cpus);
  std::map<int, std::tuple<bool, bool, std::int64_t, std::size_t, std::int64_t>> ranks;
  for (const int cpu : cpus) {
    const CpuSet core = cpus_of_core(sysfs_root, cpu);
    const auto is_earlier = [&](int other) {
      return other < cpu && std::ranges::binary_search(cpus, other);
    };
    std::size_t cluster = 0;
    while (cluster < clusters.size() && !std::ranges::binary_search(clusters[cluster], cpu))
      ++cluster;
    const auto socket = read_integer(cpu_folder(sysfs_root, cpu) + "/topology/physical_package_id");
    ranks[cpu] = {is_busy(cpu), std::ranges::any_of(core, is_busy),
                  std::ranges::count_if(core, is_earlier), cluster, socket.value_or(0)};
  }
  std::vector<int> order = cpus;
  std::ranges::stable_sort(order, {}, [&](int cpu) { return ranks.at(cpu); });
  return order;
}

CpuClaim::CpuClaim(const std::string& sysfs_root, const std::vector<int>& preferred, int count) {
  if (count >= std::ssize(preferred)) {
    cpus_ = preferred;
    return;
  }
  std::vector<int> taken;
  for (auto cpu = preferred.begin(); cpu != preferred.end() && std::ssize(cpus_) < count; ++cpu)
    (try_to_claim(cpu_folder(sysfs_root, *cpu)) ? cpus_ : taken).push_back(*cpu);
  cpus_.insert(cpus_.end(), taken.begin(), taken.begin() + (count - std::ssize(cpus_)));
}

CpuClaim::~CpuClaim() {
  for (const int folder : locked_folders_) {
    flock(folder, LOCK_UN);  // Closing is not enough if a child has a copy of the descriptor.
    close(folder);
  }
}

// The claim is an advisory lock on the CPU's folder in sysfs, which every user can take and which
// ends with the process. Where there can be no such lock, every CPU counts as unclaimed.
bool CpuClaim::try_to_claim(const std::string& folder) {
  const int opened = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (opened < 0) return true;
  if (flock(opened, LOCK_EX | LOCK_NB) == 0) {
    locked_folders_.push_back(opened);
    return true;
  }
  const bool is_taken = errno == EWOULDBLOCK;
  close(opened);
  return !is_taken;
}

}  // namespace bench::platform
