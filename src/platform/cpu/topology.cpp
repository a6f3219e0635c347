#include "platform/cpu/topology.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <set>

#include "platform/cpu/scheduler.hpp"
#include "platform/cpu/sysfs.hpp"
#include "text/strings.hpp"

namespace bench::platform {
namespace {

// A ratio of speeds above this starts a new cluster. It leaves a margin, because cores of one kind
// differ by a few percent in their top frequency.
constexpr double kClusterGap = 1.12;

std::optional<int> parse_cpu(const std::string& text) {
  if (text.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  const auto cpu = leading_integer(text);
  return cpu && *cpu < kMaxCpus ? std::optional(static_cast<int>(*cpu)) : std::nullopt;
}

// On Intel's hybrid processors, sysfs lists the CPUs of each kind of core.
std::vector<CpuSet> listed_clusters(const std::string& sysfs_root, const CpuSet& cpus) {
  std::vector<CpuSet> clusters;
  for (const char* kind : {"cpu_core", "cpu_atom"}) {
    const CpuSet listed =
        parse_cpu_set(read_line(fmt::format("{}/devices/{}/cpus", sysfs_root, kind)), ',');
    CpuSet usable;
    std::set_intersection(listed.begin(), listed.end(), cpus.begin(), cpus.end(),
                          std::back_inserter(usable));
    if (!usable.empty()) clusters.push_back(usable);
  }
  return clusters;
}

// Groups the CPUs by the speed that their sysfs `file` gives, fastest first. Returns no clusters
// unless every CPU has that file.
std::vector<CpuSet> clusters_by(const std::string& sysfs_root, const CpuSet& cpus,
                                const char* file) {
  std::multimap<std::int64_t, int, std::greater<>> by_speed;
  for (const int cpu : cpus) {
    const auto speed = read_integer(cpu_folder(sysfs_root, cpu) + "/" + file);
    if (!speed) return {};
    by_speed.emplace(*speed, cpu);
  }
  std::vector<CpuSet> clusters;
  double previous = 0;
  for (const auto& [speed, cpu] : by_speed) {
    if (clusters.empty() || previous > kClusterGap * static_cast<double>(speed)) {
      clusters.emplace_back();
    }
    clusters.back().push_back(cpu);
    previous = static_cast<double>(speed);
  }
  for (CpuSet& cluster : clusters) std::sort(cluster.begin(), cluster.end());
  return clusters;
}

}  // namespace

CpuSet parse_cpu_set(std::string_view text, char separator) {
  std::set<int> cpus;
  for (const std::string& range : split(text, separator)) {
    const std::vector<std::string> ends = split(range, '-');
    const auto first = parse_cpu(ends.front());
    const auto last = parse_cpu(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last) return {};
    for (int cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
  }
  return {cpus.begin(), cpus.end()};
}

std::string format_cpu_set(const CpuSet& cpus) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(cpus[first])
                                   : fmt::format("{}-{}", cpus[first], cpus[last]));
  }
  return join(ranges, "+");
}

std::string cpu_folder(const std::string& sysfs_root, int cpu) {
  return fmt::format("{}/devices/system/cpu/cpu{}", sysfs_root, cpu);
}

CpuSet cpus_of_core(const std::string& sysfs_root, int cpu) {
  const std::string path = cpu_folder(sysfs_root, cpu) + "/topology/thread_siblings_list";
  const CpuSet listed = parse_cpu_set(read_line(path), ',');
  return listed.empty() ? CpuSet{cpu} : listed;
}

CpuSet allowed_cpus() {
  const CpuSet mask = affinity_of(0);
  std::set<int> cpus(mask.begin(), mask.end());
  // With OMP_PROC_BIND set, OpenMP pinned this thread before main, so the mask above is too small.
  // OpenMP's places still list the CPUs of the original mask.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    CpuSet ids(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, ids.data());
    cpus.insert(ids.begin(), ids.end());
  }
  return {cpus.begin(), cpus.end()};
}

std::vector<CpuSet> cpu_clusters(const std::string& sysfs_root, const CpuSet& cpus) {
  if (auto listed = listed_clusters(sysfs_root, cpus); !listed.empty()) return listed;
  // Some kernels report the same capacity for every kind of core, so also try the top frequency.
  for (const char* file : {"cpu_capacity", "cpufreq/cpuinfo_max_freq"}) {
    if (auto clusters = clusters_by(sysfs_root, cpus, file); clusters.size() > 1) return clusters;
  }
  return {cpus};
}

std::int64_t last_level_cache_bytes(const std::string& sysfs_root, int cpu) {
  std::int64_t largest = 0;
  for (int index = 0;; ++index) {
    const auto kibibytes =
        read_integer(fmt::format("{}/cache/index{}/size", cpu_folder(sysfs_root, cpu), index));
    if (!kibibytes) return largest;
    largest = std::max(largest, *kibibytes * 1024);
  }
}

}  // namespace bench::platform
