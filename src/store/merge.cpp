#include "store/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "model/append.hpp"
#include "text/strings.hpp"

namespace bench::store {
namespace {

bool is_shard(const ResultFile& file) { return is_sharded(file.context.suite); }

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
  const auto first = std::find_if(files.begin(), files.end(), is_shard);
  if (first == files.end()) return std::nullopt;
  SuitePart whole = *first->context.suite;
  std::map<std::int64_t, std::vector<std::string>> holders;
  for (const ResultFile& file : files) {
    if (!is_shard(file)) continue;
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

// Two timed results with the same text, samples and all, can only be copies of one measurement.
void refuse_doubled_runs(const std::vector<ResultFile>& files) {
  std::unordered_map<std::string_view, const ResultFile*> holders;
  for (const ResultFile& file : files) {
    for (std::size_t i = 0; i < file.results.size(); ++i) {
      if (!file.results[i].timings) continue;
      const ResultFile* first =
          holders.try_emplace(file.originals->results[i].text, &file).first->second;
      if (first != &file)
        throw InputError(fmt::format("a run is doubled, in {} and {}", first->path, file.path));
    }
  }
}

}  // namespace

Merged merge(std::vector<ResultFile> files) {
  const auto first_shard = [](const ResultFile& file) {
    return is_shard(file) && !file.context.suite->shards.empty()
               ? file.context.suite->shards.front()
               : 0;
  };
  std::ranges::stable_sort(files, {}, first_shard);
  Merged merged;
  ResultFile& whole = merged.file;
  whole.context = files.front().context;
  whole.context.suite = join_shards(files, merged.gaps);
  whole.originals.emplace();
  refuse_doubled_runs(files);
  for (ResultFile& file : files) {
    if (!file.complete && !(is_shard(file) && file.context.suite->lacks_only_shards)) {
      merged.gaps.push_back(file.path + " is incomplete");
      if (whole.context.suite) whole.context.suite->lacks_only_shards = false;
    }
    if (file.context.label != whole.context.label) whole.context.label.clear();
    append(std::move(file.results), whole.results);
    append(std::move(file.originals->results), whole.originals->results);
    if (file.heat) append(std::move(*file.heat), whole.heat ? *whole.heat : whole.heat.emplace());
    append(std::move(file.originals->heat), whole.originals->heat);
    if (file.health) {
      if (!whole.health) whole.health.emplace();
      append(std::move(file.health->devices), whole.health->devices);
    }
    for (const DeviceInfo& device : file.context.devices) {
      DeviceInfo& entry = entry_for(whole.context.devices, device);
      if (!entry.ceilings) entry.ceilings = device.ceilings;
    }
  }
  whole.complete = merged.gaps.empty();
  return merged;
}

}  // namespace bench::store
