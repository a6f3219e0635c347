#include "analysis/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "analysis/compare_files.hpp"
#include "analysis/fleet.hpp"
#include "analysis/speedup.hpp"
#include "analysis/threshold.hpp"
#include "model/append.hpp"
#include "model/hosts.hpp"
#include "model/rounds.hpp"
#include "model/workloads.hpp"
#include "text/strings.hpp"

namespace bench::analysis {
namespace {

ReportFile source_of(const ResultFile& file) {
  ReportFile source{file.path, file.complete, file.results.size(), file.context};
  source.hosts = hosts_in(file);
  std::set<std::pair<std::string, std::string>> runs;
  for (const Result& result : file.results) {
    const RunContext& run = file.context_of(result);
    if (runs.emplace(run.host.name, run.date).second) source.runs.push_back(run);
  }
  if (file.results.empty()) {
    source.runs = {file.context};
    source.hosts = {file.context.host.name};
  }
  source.health = file.health;
  if (file.heat) source.heat = *file.heat;
  // In a file of several problems, nothing says which of them made which heat.
  if (!source.heat.empty() && group_by(pointers_to(file.results), problem_key).size() == 1)
    source.load = CaseLabels(specs_of(file.results)).title();
  return source;
}

// With three files or more, two are compared only if they share most of their cases.
std::vector<ComparedFiles> comparisons_of(const std::vector<ResultFile>& files,
                                          const Comparison& rules) {
  if (files.size() < 2) return {};
  std::vector<std::unordered_set<std::string>> keys(files.size());
  std::vector<ComparedFiles> found;
  for (std::size_t after = 0; after < files.size(); ++after) {
    for (const Result& result : files[after].results) {
      if (result.status != Status::skipped) keys[after].insert(case_key(result.spec));
    }
    for (std::size_t before = after; before-- > 0;) {
      const std::size_t shared = std::ranges::count_if(
          keys[after], [&](const std::string& key) { return keys[before].contains(key); });
      const bool most = 2 * shared > std::max(keys[before].size(), keys[after].size());
      if (shared == 0 || (files.size() > 2 && !most)) continue;
      found.push_back({files[before].path, files[after].path,
                       compare_files(files[before], files[after], rules)});
      break;
    }
  }
  return found;
}

// Gives each result its device's ceilings, and an id that no other model has.
void describe_devices(std::vector<ResultFile>& files) {
  std::map<std::string, std::set<std::string>> models;
  for (const ResultFile& file : files) {
    for (const Result& result : file.results)
      models[result.spec.device.id].insert(result.spec.device.name);
  }
  for (ResultFile& file : files) {
    for (Result& result : file.results) {
      DeviceInfo& device = result.spec.device;
      for (const DeviceInfo& listed : file.context_of(result).devices) {
        if (listed.id == device.id) device.ceilings = listed.ceilings;
      }
      if (models.at(device.id).size() > 1) device.id += " (" + device.name + ")";
    }
  }
}

// Most tools' benchmarks have a name and no parameters, so each would have a table to itself.
void gather_by_tool(std::vector<ResultFile>& files) {
  for (ResultFile& file : files) {
    for (Result& result : file.results) {
      CaseSpec& spec = result.spec;
      if (spec.tool.empty() || !spec.params.entries().empty()) continue;
      spec.params.set("benchmark", std::exchange(spec.workload, spec.tool));
    }
  }
}

// Equal for cases that can share a table's columns.
std::string columns_key(const CaseSpec& spec) {
  std::string key = spec.workload + (spec.settings.input ? "\ninput" : "");
  for (const auto& entry : spec.params.entries()) key += "\n" + entry.first;
  return key;
}

std::vector<Sweep> sweeps_of(const std::vector<Result>& results, const CaseLabels& labels,
                             const std::vector<Parameter>& declared) {
  std::vector<Sweep> sweeps;
  for (const Field& field : labels.varying_params()) {
    const std::vector<std::string> members =
        find_axis(specs_of(results), field.name, declared, {}).members;
    if (members.empty() || members.front() != field.name) continue;
    const auto shorthand = std::ranges::find_if(declared, [&](const Parameter& parameter) {
      return std::ranges::is_permutation(parameter.sets, members);
    });
    sweeps.push_back({shorthand != declared.end() ? shorthand->name : join(members, "="), members});
  }
  if (std::ranges::count(labels.varying_settings(), "threads", &Field::name) > 0)
    sweeps.push_back({"threads", {"threads"}});
  return sweeps;
}

// A group to which the results of later files may still be added.
struct OpenGroup {
  ReportGroup group;
  const RunContext* context;  // Of its first file.
  std::unordered_set<std::string> cases{};

  // Other cases of the same sweep can join: another shard, or the sweep on another device.
  [[nodiscard]] bool can_take(const std::vector<Result>& results,
                              const std::vector<Sweep>& sweeps) const {
    return columns_key(results.front().spec) == columns_key(group.results.front().spec) &&
           sweeps == group.sweeps && std::ranges::none_of(results, [&](const Result& result) {
             return cases.contains(key_with_id(result.spec));
           });
  }
};

// Repeats in a file count as rounds, which they must not if they are from different hosts.
std::vector<ResultFile> with_hosts_apart(std::vector<ResultFile> files) {
  std::vector<ResultFile> parts;
  for (ResultFile& file : files) {
    if (hosts_share_a_case(file)) {
      append(split_by_host(std::move(file)), parts);
    } else {
      parts.push_back(std::move(file));
    }
  }
  return parts;
}

// Moves the results out of the files.
std::vector<OpenGroup> groups_of(std::vector<ResultFile>& files, const Workloads& workloads) {
  std::vector<OpenGroup> groups;
  for (ResultFile& file : files) {
    for (std::vector<Result>& results :
         group_by(combine_repeats(std::move(file.results), key_with_id), columns_key)) {
      const CaseLabels labels(specs_of(results));
      const std::vector<Sweep> sweeps =
          sweeps_of(results, labels, declared_parameters(workloads, results.front().spec.workload));
      auto open = std::ranges::find_if(
          groups, [&](const OpenGroup& other) { return other.can_take(results, sweeps); });
      if (open == groups.end()) open = groups.insert(open, {{{}, labels, sweeps}, &file.context});
      if (files.size() > 1) {
        open->group.paths.push_back(file.path);
        for (const Result& result : results) open->cases.insert(key_with_id(result.spec));
      }
      append(std::move(results), open->group.results);
    }
  }
  return groups;
}

// The file may be of a workload that this program lacks, or has with other parameters.
std::vector<Parameter> stored_parameters(const Result& result,
                                         const std::vector<Parameter>& declared) {
  std::vector<Parameter> stored;
  for (const auto& entry : result.spec.params.entries()) {
    const auto known = std::ranges::find(declared, entry.first, &Parameter::name);
    stored.push_back(known != declared.end() ? *known : Parameter{entry.first});
  }
  return stored;
}

// The first rival against each of the others. Among devices, a CPU comes first.
std::vector<Thresholds> thresholds_of(const std::vector<Result>& results, const SweepAxis& over,
                                      Between between) {
  std::vector<const CaseSpec*> specs = specs_of(results);
  std::ranges::stable_sort(specs, {}, [](const CaseSpec* spec) { return spec->device.kind; });
  const std::vector<Rival> all = rivals_among(specs, between);
  std::vector<Thresholds> found;
  for (std::size_t other = 1; other < all.size() && !over.members.empty(); ++other) {
    const Rivals rivals{all[0], all[other], between};
    const auto pairs = pair_up(results, rivals);
    const auto lacks_energy = [&](std::size_t i) {
      return results[i].timings && !energy_statistics(results[i]);
    };
    const bool has_energy = std::ranges::none_of(pairs, [&](const Pair& pair) {
      return lacks_energy(pair.first) || lacks_energy(pair.second);
    });
    for (const Cost by : {Cost::time, Cost::energy}) {
      if (by == Cost::energy && !has_energy) continue;
      std::vector<ThresholdRow> rows = threshold_rows(results, pairs, over, by);
      std::erase_if(rows, [](const ThresholdRow& row) {
        return row.points.size() < 2 ||
               std::ranges::none_of(row.points,
                                    [](const ThresholdPoint& point) { return point.a && point.b; });
      });
      found.push_back({rivals, std::move(rows), by});
    }
  }
  return found;
}

// A workload that this program lacks may derive from one that it has, and record the same metrics.
// So it is offered every chart, and gets those whose metric it has.
std::vector<ChartSpec> charts_for(const Workloads& workloads, const std::string& name) {
  if (const Workload* workload = find_workload(workloads, name)) return workload->describe().charts;
  std::vector<ChartSpec> all;
  for (const auto& workload : workloads) append(workload->describe().charts, all);
  return all;
}

ReportGroup analysed(OpenGroup open, const Workloads& workloads) {
  ReportGroup& group = open.group;
  const std::vector<const CaseSpec*> specs = specs_of(group.results);
  const std::vector<Parameter> declared =
      declared_parameters(workloads, group.results.front().spec.workload);
  group.charts = charts_for(workloads, group.results.front().spec.workload);
  group.labels = CaseLabels(specs);
  group.sweeps = sweeps_of(group.results, group.labels, declared);
  group.speedups = speedups(group.results, stored_parameters(group.results.front(), declared));
  const ThresholdQuestion question = open.context->threshold.value_or(ThresholdQuestion());
  group.thresholds = thresholds_of(
      group.results, find_axis(specs, question.over, declared, open.context->option_order),
      question.between);
  return std::move(group);
}

// A group may gather results from several files, so each result has to know its own host.
void give_origins(std::vector<ResultFile>& files) {
  for (ResultFile& file : files) {
    const auto context = std::make_shared<const RunContext>(file.context);
    for (Result& result : file.results) {
      if (!result.origin) result.origin = context;
    }
  }
}

void name_hosts(std::vector<ReportGroup>& groups) {
  std::set<std::string> all;
  for (ReportGroup& group : groups) {
    std::set<std::string, NaturalOrder> hosts;
    for (const Result& result : group.results) hosts.insert(result.origin->host.name);
    hosts.erase("");
    group.hosts = {hosts.begin(), hosts.end()};
    all.insert(hosts.begin(), hosts.end());
  }
  if (all.size() > 1) return;
  for (ReportGroup& group : groups) group.hosts.clear();
}

void add_groups(std::vector<ResultFile> files, const Workloads& workloads, Report& report) {
  describe_devices(files);
  gather_by_tool(files);
  give_origins(files);
  files = with_hosts_apart(std::move(files));
  for (OpenGroup& open : groups_of(files, workloads))
    report.groups.push_back(analysed(std::move(open), workloads));
  name_hosts(report.groups);
}

}  // namespace

Report make_report(std::vector<ResultFile> files, const Workloads& workloads,
                   const Comparison& rules) {
  Report report;
  for (const ResultFile& file : files) report.sources.push_back(source_of(file));
  report.comparisons = comparisons_of(files, rules);
  add_groups(std::move(files), workloads, report);
  return report;
}

Report make_report(Fleet fleet, std::vector<ResultFile> files, const Workloads& workloads,
                   const Comparison& rules) {
  Report report;
  // Two files are the whole fleet before and after. More are its hosts, which have no order.
  if (files.size() == 2) report.comparisons = comparisons_of(files, rules);
  const std::vector<std::string> shown = worst_hosts(fleet);
  for (ResultFile& file : files) {
    ReportFile source = source_of(file);
    const auto is_hidden = [&](const RunContext& run) {
      return std::ranges::count(shown, fleet_host_name(run, file)) == 0;
    };
    std::erase_if(source.runs, is_hidden);
    if (source.health) {
      std::erase_if(source.health->devices, [&](const DeviceHealth& device) {
        return std::ranges::count(shown, device.host) == 0;
      });
    }
    std::erase_if(file.results,
                  [&](const Result& result) { return is_hidden(file.context_of(result)); });
    if (!source.runs.empty()) report.sources.push_back(std::move(source));
  }
  add_groups(std::move(files), workloads, report);
  report.fleet = std::move(fleet);
  return report;
}

std::vector<std::string> worst_hosts(const Fleet& fleet) {
  constexpr std::size_t kMostInFull = 8;
  std::vector<std::string> hosts;
  for (const FleetDevice& device : fleet.devices) {
    if (hosts.size() < kMostInFull && std::ranges::count(hosts, device.host) == 0)
      hosts.push_back(device.host);
  }
  return hosts;
}

}  // namespace bench::analysis
