#include "process/descendants.hpp"

#include <map>

#include "platform/cpu/sysfs.hpp"

namespace bench::process {

std::vector<int> descendants_of(int pid) {
  const std::string proc = "/proc/";
  std::multimap<std::int64_t, int> children;
  for (const std::string& folder : platform::list_folder(proc, "")) {
    const auto child = platform::leading_integer(folder.substr(proc.size()));
    const auto parent =
        child ? platform::leading_integer(platform::read_field(folder + "/status", "PPid"))
              : std::nullopt;
    if (parent) children.emplace(*parent, static_cast<int>(*child));
  }
  std::vector<int> found{pid};
  for (std::size_t i = 0; i < found.size(); ++i) {
    while (const auto child = children.extract(found[i])) found.push_back(child.mapped());
  }
  return {found.begin() + 1, found.end()};
}

bool is_running(int pid) {
  const std::string state =
      platform::read_field("/proc/" + std::to_string(pid) + "/status", "State");
  return !state.empty() && state.front() != 'Z';
}

}  // namespace bench::process
