#include "store/host_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "files/text_file.hpp"
#include "text/strings.hpp"

namespace bench::store {

std::vector<ExpectedHost> read_host_list(const std::string& path) {
  std::string text = read_text_file(path);
  std::ranges::replace(text, '\r', '\n');
  std::vector<ExpectedHost> hosts;
  std::set<std::string> names;
  for (const std::string& untrimmed : split(text, '\n')) {
    const std::string line = trim(untrimmed);
    if (line.empty() || line.starts_with('#')) continue;
    const std::string name = line.substr(0, line.find_first_of(" \t"));
    if (name.find_first_of(",[") != std::string::npos) {
      throw InputError(
          fmt::format("{} has '{}', but must have one host on each line, as 'scontrol show "
                      "hostnames' prints them",
                      path, name));
    }
    if (names.insert(name).second) hosts.push_back({name, trim(line.substr(name.size()))});
  }
  if (hosts.empty()) throw InputError(path + " names no host");
  return hosts;
}

}  // namespace bench::store
