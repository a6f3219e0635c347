// What Linux's scheduler tells of this process's threads, and where it lets them run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platform/cpu/topology.hpp"

namespace bench::platform {

/// The IDs of this process's threads.
std::vector<int> thread_ids();

/// The CPUs that a thread may run on. Empty if it has ended. Thread 0 is the calling one.
CpuSet affinity_of(int thread);

/// Returns false if the system refuses, or if the thread has ended.
bool set_affinity(int thread, const CpuSet& cpus);

/// Watches the machine for 25 ms, and returns the CPUs that were never idle in that time.
CpuSet find_busy_cpus();

struct ThreadTimes {
  double ran_s = 0;

  /// For how long it was ready to run but had no CPU. Some kernels do not count this.
  std::optional<double> waited_s{};
  int last_cpu = 0;
};

/// The scheduler's clocks. They are totals when read, and `since` gives those of a stretch of time.
struct CpuTimes {
  double elapsed_s = 0;
  double process_s = 0;  ///< The CPU time of all the threads, including those that have ended.
  std::map<int, ThreadTimes> threads{};

  /// For each CPU of a virtual machine, the time that its host gave to others.
  std::map<int, double> stolen_s{};

  /// For how long a cgroup's quota has stopped its threads, summed over the CPUs.
  double throttled_s = 0;

  [[nodiscard]] CpuTimes since(const CpuTimes& earlier) const;
};

CpuTimes read_cpu_times(const std::string& sysfs_root);

/// For how much of a stretch the worst served thread was denied a CPU, in a process that could use
/// `cpus` of them. Empty if the kernel does not tell.
std::optional<double> time_without_cpu_s(const CpuTimes& stretch, int cpus);

}  // namespace bench::platform
