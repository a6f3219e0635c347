#include "store/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "store/result_writer.hpp"
#include "text/strings.hpp"

namespace bench::store {
namespace {

bool is_sharded(const ResultFile& file) {
  return file.context.suite && file.context.suite->shard_count > 1;
}

// "shard 2/8", or "shards 2/8, 5/8".
std::string shard_names(const std::vector<std::int64_t>& shards, std::int64_t count) {
  constexpr std::size_t kMostNamed = 50;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(shards.size(), kMostNamed); ++i)
    names.push_back(fmt::format("{}/{}", shards[i], count));
  if (shards.size() > kMostNamed)
    names.push_back(fmt::format("and {} more", shards.size() - kMostNamed));
  return (shards.size() == 1 ? "shard " : "shards ") + join(names, ", ");
}

// Returns what the sharded files cover together, and notes what they lack.
std::optional<SuitePart> join_shards(const std::vector<ResultFile>& files,
                                     std::vector<std::string>& gaps) {
  const auto first = std::find_if(files.begin(), files.end(), is_sharded);
  if (first == files.end()) return std::nullopt;
  SuitePart whole = *first->context.suite;
  std::map<std::int64_t, std::vector<std::string>> holders;
  for (const ResultFile& file : files) {
    if (!is_sharded(file)) continue;
    const SuitePart& part = *file.context.suite;
    if (part.fingerprint != whole.fingerprint) {
      throw InputError(
          fmt::format("{} and {} are shards of different sets of cases", first->path, file.path));
    }
    if (part.shard_count != whole.shard_count) {
      throw InputError(fmt::format("{} is one of {} shards, but {} is one of {}", first->path,
                                   whole.shard_count, file.path, part.shard_count));
    }
    for (const std::int64_t shard : part.shards) holders[shard].push_back(file.path);
  }
  whole.shards.clear();
  std::vector<std::int64_t> missing;
  std::vector<std::string> doubled;
  for (std::int64_t shard = 1; shard <= whole.shard_count; ++shard) {
    (holders[shard].empty() ? missing : whole.shards).push_back(shard);
    if (holders[shard].size() < 2) continue;
    doubled.push_back(fmt::format("{} is doubled, in {}", shard_names({shard}, whole.shard_count),
                                  join(holders[shard], " and ")));
  }
  if (!missing.empty()) {
    gaps.push_back(shard_names(missing, whole.shard_count) +
                   (missing.size() == 1 ? " is missing" : " are missing"));
  }
  whole.lacks_only_shards = !missing.empty();
  if (doubled.empty()) return missing.empty() ? SuitePart{whole.name, whole.fingerprint} : whole;
  doubled.insert(doubled.end(), gaps.begin(), gaps.end());
  throw InputError(join(doubled, "; "));
}

}  // namespace

Merged merge(std::vector<ResultFile> files) {
  const auto first_shard = [](const ResultFile& file) {
    return is_sharded(file) && !file.context.suite->shards.empty()
               ? file.context.suite->shards.front()
               : 0;
  };
  std::ranges::stable_sort(files, {}, first_shard);
  Merged merged;
  RunContext context = files.front().context;
  context.suite = join_shards(files, merged.gaps);

  std::vector<std::string> entries;
  Json heat_runs = Json::array();
  std::map<std::size_t, const ResultFile*> holders;  // By the hash of a timed result's text.
  for (ResultFile& file : files) {
    if (!file.complete && !(is_sharded(file) && file.context.suite->lacks_only_shards)) {
      merged.gaps.push_back(file.path + " is incomplete");
      if (context.suite) context.suite->lacks_only_shards = false;
    }
    for (Json& result : file.json["results"]) {
      if (!result.contains("context")) result["context"] = file.json["context"];
      entries.push_back(pretty(result, 2));
      if (result["status"] != "ok") continue;
      const ResultFile*& holder = holders[std::hash<std::string>()(entries.back())];
      if (holder != nullptr && holder != &file)
        throw InputError(fmt::format("a run is doubled, in {} and {}", holder->path, file.path));
      holder = &file;
    }
    for (const Node& run : Node(file.json)["thermal"].items()) heat_runs.push_back(run.json());
    for (const DeviceInfo& device : file.context.devices) {
      DeviceInfo& entry = entry_for(context.devices, device);
      if (!entry.ceilings) entry.ceilings = device.ceilings;
    }
  }
  merged.document = document_text(context, merged.gaps.empty(),
                                  std::vector<std::string_view>(entries.begin(), entries.end()));
  if (!heat_runs.empty()) merged.document = with_keys(merged.document, {{"thermal", heat_runs}});
  return merged;
}

}  // namespace bench::store
