#include "platform/cpu/cgroup.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "platform/cpu/sysfs.hpp"
#include "text/strings.hpp"

namespace bench::platform {
namespace {

// In the hierarchy of version 2, and in that of version 1 for `controller`. Some may not exist.
std::vector<std::string> cgroup_folders_in(const std::string& sysfs_root,
                                           const std::string& controller,
                                           const std::string& membership) {
  const std::string unified = sysfs_root + "/fs/cgroup";
  const std::string legacy = unified + "/" + controller;
  std::vector<std::string> folders{unified, legacy};
  for (const std::string& line : read_lines(membership)) {
    // "hierarchy:controller,controller:/path", with no controllers under version 2.
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() < 3) continue;
    if (!fields[1].empty() && std::ranges::count(split(fields[1], ','), controller) == 0) continue;
    std::string folder = fields[1].empty() ? unified : legacy;
    for (const std::string& step :
         split(line.substr(line.find(':', line.find(':') + 1) + 1), '/')) {
      if (!step.empty()) folders.push_back(folder += "/" + step);
    }
  }
  return folders;
}

// A cgroup that both roots show is listed once.
std::vector<std::string> cgroup_folders(const Cgroups& cgroups, const std::string& controller) {
  std::vector<std::string> folders =
      cgroup_folders_in(cgroups.own_sysfs_root, controller, cgroups.membership);
  if (cgroups.sysfs_root == cgroups.own_sysfs_root) return folders;
  for (const std::string& folder :
       cgroup_folders_in(cgroups.sysfs_root, controller, cgroups.membership)) {
    const auto is_the_same = [&](const std::string& other) {
      std::error_code ignored;
      return std::filesystem::equivalent(folder, other, ignored);
    };
    if (std::ranges::none_of(folders, is_the_same)) folders.push_back(folder);
  }
  return folders;
}

template <class Read>
auto tightest(const std::vector<std::string>& folders, const Read& read) {
  decltype(read("")) least;
  for (const std::string& folder : folders) {
    if (const auto value = read(folder)) least = std::min(*value, least.value_or(*value));
  }
  return least;
}

std::optional<double> quota_of(const std::string& folder) {
  const std::vector<std::string> version2 = split(read_line(folder + "/cpu.max"), ' ');
  const bool unified = version2.size() == 2;
  const auto quota =
      unified ? leading_integer(version2[0]) : read_integer(folder + "/cpu.cfs_quota_us");
  const auto period =
      unified ? leading_integer(version2[1]) : read_integer(folder + "/cpu.cfs_period_us");
  if (quota.value_or(0) <= 0 || period.value_or(0) <= 0) return std::nullopt;
  return static_cast<double>(*quota) / static_cast<double>(*period);
}

// Version 1 writes "no limit" as a number near the largest.
std::optional<std::int64_t> memory_limit_of(const std::string& folder) {
  auto limit = read_integer(folder + "/memory.max");
  if (!limit) limit = read_integer(folder + "/memory.limit_in_bytes");
  return limit < std::int64_t{1} << 60 ? limit : std::nullopt;
}

// Only anonymous memory counts as used. The cgroup's own figure of usage includes the page cache,
// which the kernel frees on demand.
std::optional<std::int64_t> free_memory_of(const std::string& folder) {
  const std::optional<std::int64_t> limit = memory_limit_of(folder);
  if (!limit) return std::nullopt;
  auto used = leading_integer(read_field(folder + "/memory.stat", "anon "));
  if (!used) used = leading_integer(read_field(folder + "/memory.stat", "total_rss "));
  return *limit - used.value_or(0);
}

}  // namespace

std::optional<double> Cgroups::cpu_quota() const {
  return tightest(cgroup_folders(*this, "cpu"), quota_of);
}

// The two keys are those of versions 2 and 1.
double Cgroups::throttled_s() const {
  double total_s = 0;
  for (const std::string& folder : cgroup_folders(*this, "cpu")) {
    for (const std::string& line : read_lines(folder + "/cpu.stat")) {
      const double unit_s = line.starts_with("throttled_usec ")   ? 1e-6
                            : line.starts_with("throttled_time ") ? 1e-9
                                                                  : 0;
      const auto count = leading_integer(line.substr(line.find(' ') + 1));
      total_s += unit_s * static_cast<double>(count.value_or(0));
    }
  }
  return total_s;
}

std::optional<std::int64_t> Cgroups::memory_limit_bytes() const {
  return tightest(cgroup_folders(*this, "memory"), memory_limit_of);
}

std::optional<std::int64_t> Cgroups::free_memory_bytes() const {
  return tightest(cgroup_folders(*this, "memory"), free_memory_of);
}

}  // namespace bench::platform
