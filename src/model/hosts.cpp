#include "model/hosts.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <unordered_map>

#include "model/identity.hpp"
#include "text/strings.hpp"

namespace bench {

bool NaturalOrder::operator()(const std::string& a, const std::string& b) const {
  const int order = strverscmp(a.c_str(), b.c_str());
  return order != 0 ? order < 0 : a < b;
}

std::vector<std::string> hosts_in(const ResultFile& file) {
  std::set<std::string, NaturalOrder> hosts;
  for (const Result& result : file.results) hosts.insert(file.context_of(result).host.name);
  return {hosts.begin(), hosts.end()};
}

bool hosts_share_a_case(const ResultFile& file) {
  if (hosts_in(file).size() < 2) return false;
  std::unordered_map<std::string, std::string> first_hosts;
  return std::ranges::any_of(file.results, [&](const Result& result) {
    const std::string& host = file.context_of(result).host.name;
    return first_hosts.try_emplace(full_name(result.spec), host).first->second != host;
  });
}

std::vector<ResultFile> split_by_host(ResultFile file) {
  std::map<std::string, ResultFile, NaturalOrder> by_host;
  for (Result& result : file.results) {
    const RunContext& context = file.context_of(result);
    const auto [entry, is_new] = by_host.try_emplace(context.host.name);
    if (is_new) entry->second = {file.path, file.complete, context};
    entry->second.results.push_back(std::move(result));
  }
  std::vector<ResultFile> parts;
  parts.reserve(by_host.size());
  for (auto& [host, part] : by_host) parts.push_back(std::move(part));
  return parts;
}

std::string name_some(const std::vector<std::string>& names) {
  constexpr std::ptrdiff_t kMostNamed = 4;
  if (std::ssize(names) <= 2 * kMostNamed) return join(names, ", ");
  return join({names.begin(), names.begin() + kMostNamed}, ", ") + " and " +
         std::to_string(std::ssize(names) - kMostNamed) + " more";
}

}  // namespace bench
