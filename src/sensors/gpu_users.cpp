#include "sensors/gpu_users.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "platform/cpu/sysfs.hpp"
#include "process/descendants.hpp"

namespace bench::sensors {
namespace {

bool has_file_open(int pid, const std::vector<std::string>& prefixes) {
  for (const std::string& link : platform::list_folder(fmt::format("/proc/{}/fd", pid), "")) {
    std::error_code ignored;
    const std::string file = std::filesystem::read_symlink(link, ignored);
    for (const std::string& prefix : prefixes) {
      if (file.starts_with(prefix)) return true;
    }
  }
  return false;
}

}  // namespace

// The runner is left out. It opens the driver to list the GPUs, but NVML lists only the processes
// that have a context on one.
std::vector<int> own_gpu_users(int runner, const std::vector<std::string>& drivers) {
  std::vector<int> own{getpid()};
  for (const int pid : process::descendants_of(runner)) {
    if (pid != own.front() && has_file_open(pid, drivers)) own.push_back(pid);
  }
  return own;
}

std::optional<std::int64_t> count_other_users(const std::vector<int>& listed,
                                              const std::vector<int>& own) {
  if (listed.empty()) return std::nullopt;
  if (std::ranges::count(listed, own.front()) == 1)
    return std::ranges::count_if(listed,
                                 [&](int pid) { return std::ranges::count(own, pid) == 0; });
  // In a container the list may have the host's numbers, so only its length means anything. Some of
  // our own may be on another GPU, which can hide a stranger but never invent one.
  return std::max<std::int64_t>(std::ssize(listed) - std::ssize(own), 0);
}

}  // namespace bench::sensors
