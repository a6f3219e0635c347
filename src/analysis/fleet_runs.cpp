#include "analysis/fleet_runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <optional>
#include <set>
#include <unordered_map>

#include "analysis/machines.hpp"
#include "model/case_filter.hpp"
#include "text/strings.hpp"

namespace bench::analysis {
namespace {

using HostNames = std::set<std::string, NaturalOrder>;

// The latest of what one host has reported. Dates are all of one form, so their text has their
// order.
class HostRecord {
 public:
  void add_result(const FiledResult& now) {
    const CaseSpec& spec = now.result->spec;
    const auto [place, is_new] =
        places_.try_emplace(spec.tool + "\n" + key_with_id(spec), results_.size());
    if (is_new) return results_.push_back(now);
    FiledResult& other = results_[place->second];
    has_repeats_ = has_repeats_ || !is_copy(now, other);
    if (now.run().date >= other.run().date) other = now;
  }

  // `date` is that of the host's run in the file.
  void add_file(const ResultFile& file, const std::string& date) {
    if (file_.is_replaced_at(date)) file_ = {&file, date};
  }

  void add_health(const DeviceHealth& device, const ResultFile& file, const std::string& date) {
    LatestHealth& verdict = health_[device.id];
    if (verdict.source.is_replaced_at(date)) verdict = {{&file, date}, &device};
  }

  void report(const std::string& host, FleetRuns& runs) const {
    runs.results.insert(runs.results.end(), results_.begin(), results_.end());
    for (const auto& [id, verdict] : health_) {
      const std::vector<HealthCheck> findings = verdict.device->findings();
      const std::string& path = verdict.source.file->path;
      for (const HealthCheck& finding : findings)
        runs.failures.push_back({FailureKind::unwell, host, finding.message, path, id});
      if (!findings.empty() || verdict.device->complete) {
        ++runs.health_verdicts;
      } else if (verdict.source.file->complete) {
        runs.failures.push_back(
            {FailureKind::incomplete, host, "its health check did not run to its end", path, id});
      }
    }
  }

  [[nodiscard]] const ResultFile* latest_file() const { return file_.file; }
  [[nodiscard]] bool has_repeats() const { return has_repeats_; }
  [[nodiscard]] bool is_empty() const { return results_.empty() && health_.empty(); }

 private:
  struct DatedFile {
    const ResultFile* file = nullptr;
    std::string date;

    [[nodiscard]] bool is_replaced_at(const std::string& other) const { return other >= date; }
  };
  struct LatestHealth {
    DatedFile source;
    const DeviceHealth* device = nullptr;
  };

  // A folder may hold both the hosts' files and their merge.
  static bool is_copy(const FiledResult& a, const FiledResult& b) {
    const auto median_s = [](const FiledResult& filed) {
      return filed.result->timings ? filed.result->timings->time_s.median : 0;
    };
    return a.run().date == b.run().date && median_s(a) == median_s(b);
  }

  std::vector<FiledResult> results_;
  std::unordered_map<std::string, std::size_t> places_;
  std::map<std::string, LatestHealth, NaturalOrder> health_;
  DatedFile file_;
  bool has_repeats_ = false;
};

using HostRecords = std::map<std::string, HostRecord, NaturalOrder>;

// Returns how many hosts the file is from.
std::size_t record_file(const ResultFile& file, const std::string& filter, HostRecords& records) {
  std::map<std::string, std::string> dates;
  if (file.results.empty()) dates[fleet_host_name(file.context, file)] = file.context.date;
  for (const Result& result : file.results) {
    const FiledResult filed{&file, &result};
    std::string& date = dates[filed.host()];
    date = std::max(date, filed.run().date);
    if (result.status != Status::skipped && (filter.empty() || matches_filter(result.spec, filter)))
      records[filed.host()].add_result(filed);
  }
  for (const auto& [host, date] : dates) records[host].add_file(file, date);
  if (file.health) {
    for (const DeviceHealth& device : file.health->devices) {
      const bool is_merged = dates.size() > 1 && !device.host.empty();
      const std::string host = is_merged ? device.host : dates.begin()->first;
      records[host].add_health(device, file, dates.contains(host) ? dates.at(host) : "");
    }
  }
  return dates.size();
}

std::optional<std::time_t> seconds_since_epoch(const std::string& date) {
  std::tm parts{};
  if (strptime(date.c_str(), "%Y-%m-%dT%H:%M:%SZ", &parts) == nullptr) return std::nullopt;
  return timegm(&parts);
}

// "0.2.0 on node3; 0.1.0 on node1, node2, node4", with the rarest value first.
std::string values_and_hosts(const std::map<std::string, HostNames>& hosts_by_value) {
  std::multimap<std::size_t, std::string> by_count;
  for (const auto& [value, hosts] : hosts_by_value)
    by_count.emplace(hosts.size(), value + " on " + name_some({hosts.begin(), hosts.end()}));
  constexpr std::size_t kMostValues = 5;
  std::vector<std::string> parts;
  for (const auto& [count, text] : by_count) {
    if (parts.size() < kMostValues) parts.push_back(text);
  }
  if (by_count.size() > kMostValues)
    parts.push_back(fmt::format("and {} more", by_count.size() - kMostValues));
  return join(parts, "; ");
}

}  // namespace

FleetRuns latest_runs(const std::vector<ResultFile>& files, const FleetRules& rules) {
  FleetRuns runs;
  HostRecords records;
  std::set<const ResultFile*> merges;
  for (const ResultFile& file : files) {
    if (record_file(file, rules.filter, records) == 1) continue;
    merges.insert(&file);
    if (!file.complete) {
      runs.failures.push_back({FailureKind::incomplete, "",
                               "a file that was merged into it is incomplete or missing",
                               file.path});
    }
  }
  runs.hosts = records.size();

  std::vector<std::string> repeated;
  std::vector<std::string> empty;
  for (const auto& [host, record] : records) {
    record.report(host, runs);
    const ResultFile* file = record.latest_file();
    if (file != nullptr && !file->complete && !merges.contains(file)) {
      runs.failures.push_back(
          {FailureKind::incomplete, host, "its run was cut short, or only listed", file->path});
    } else if (record.is_empty()) {
      empty.push_back(host);
    }
    if (record.has_repeats()) repeated.push_back(host);
  }
  for (const auto& [host, note] : rules.expected) {
    if (!records.contains(host))
      runs.failures.push_back(
          {FailureKind::absent, host, "it never reported" + (note.empty() ? "" : ": " + note)});
  }
  if (!repeated.empty()) {
    runs.warnings.push_back("only the latest run of a case counts, and there are several from " +
                            name_some(repeated));
  }
  if (!empty.empty()) runs.warnings.push_back("there is no case to judge from " + name_some(empty));
  return runs;
}

std::vector<std::string> differences_among(const std::vector<FiledResult>& results) {
  using HostsByValue = std::map<std::string, HostNames>;
  std::map<std::pair<std::string, std::string>, HostsByValue> by_trait_and_model;
  std::set<std::pair<const RunContext*, std::string>> seen;
  for (const FiledResult& filed : results) {
    const RunContext& run = filed.run();
    if (!seen.emplace(&run, filed.model()).second) continue;
    Traits traits = traits_of({&run});
    traits.erase("host");
    traits.erase("GPU");  // Those of different models are never compared.
    if (!run.version.empty())
      traits["version of bench"] = {run.version + (run.commit.empty() ? "" : " at " + run.commit)};
    for (const auto& [trait, values] : traits)
      by_trait_and_model[{trait, filed.model()}][join({values.begin(), values.end()}, ", ")].insert(
          filed.host());
  }
  // A host's CPU and its GPUs would each give the same sentence.
  std::set<std::string> sentences;
  for (const auto& [key, hosts_by_value] : by_trait_and_model) {
    if (hosts_by_value.size() < 2) continue;
    sentences.insert(fmt::format("hosts that are compared differ in their {}: {}", key.first,
                                 values_and_hosts(hosts_by_value)));
  }
  return {sentences.begin(), sentences.end()};
}

bool looks_like_fleet(const std::vector<ResultFile>& files) {
  constexpr std::time_t kDayInSeconds = 86'400;
  std::set<std::string> labels;
  std::set<std::time_t> dates;
  std::unordered_map<std::string, std::set<std::string>> hosts_by_case;
  bool has_peers = false;
  for (const ResultFile& file : files) {
    for (const Result& result : file.results) {
      const RunContext& run = file.context_of(result);
      labels.insert(run.label);
      if (const auto date = seconds_since_epoch(run.date)) dates.insert(*date);
      if (has_peers || run.host.name.empty()) continue;
      std::set<std::string>& hosts = hosts_by_case[case_key(result.spec)];
      hosts.insert(run.host.name);
      has_peers = hosts.size() >= kFewestPeers;
    }
  }
  return has_peers && labels.size() == 1 &&
         (dates.empty() || *dates.rbegin() - *dates.begin() <= kDayInSeconds);
}

}  // namespace bench::analysis
