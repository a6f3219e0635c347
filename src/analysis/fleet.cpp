// Devices are judged by their best times. Other programs can only add to a time, and on a shared
// machine they move a median by tens of percent, but a best time by only a few.
#include "analysis/fleet.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "analysis/compare.hpp"
#include "analysis/disturbance.hpp"
#include "analysis/outliers.hpp"
#include "model/append.hpp"
#include "model/identity.hpp"
#include "text/strings.hpp"

namespace bench::analysis {
namespace {

// The results of one case on one model of device.
using Peers = std::vector<FiledResult>;

bool has_time(const FiledResult& filed) {
  return filed.result->timings && filed.result->timings->time_s.median > 0;
}

// With enough rounds, some round escapes every disturbance, and the best time is its median. One
// lucky sample then cannot hide a slow device. With fewer, it is the fastest sample, if known.
std::vector<double> best_times_s(const Peers& timed) {
  constexpr std::int64_t kEnoughRounds = 10;
  const bool by_sample = std::ranges::any_of(
      timed, [](const FiledResult& filed) { return filed.result->rounds() < kEnoughRounds; });
  std::vector<double> bests_s;
  for (const FiledResult& filed : timed) {
    const Statistics& time_s = filed.result->timings->time_s;
    const double best_round_s = std::ranges::min(time_s.round_medians());
    bests_s.push_back(by_sample && time_s.min > 0 ? std::min(time_s.min, best_round_s)
                                                  : best_round_s);
  }
  return bests_s;
}

// Whether a result of the same case had the same data as the peers, and the same kind of clock.
bool can_join(const FiledResult& filed, const Peers& peers) {
  const auto timed = std::ranges::find_if(peers, has_time);
  if (!has_time(filed) || timed == peers.end()) return true;
  return !why_not_comparable(*timed->result, *filed.result, Cost::time);
}

std::vector<Peers> peers_among(const std::vector<FiledResult>& results) {
  std::vector<Peers> groups;
  std::unordered_map<std::string, std::vector<std::size_t>> places;
  for (const FiledResult& filed : results) {
    const CaseSpec& spec = filed.result->spec;
    std::vector<std::size_t>& alike =
        places[join({spec.tool, filed.model(), case_key(spec)}, "\n")];
    auto place =
        std::ranges::find_if(alike, [&](std::size_t i) { return can_join(filed, groups[i]); });
    if (place == alike.end()) {
      place = alike.insert(place, groups.size());
      groups.emplace_back();
    }
    groups[*place].push_back(filed);
  }
  return groups;
}

Standing standing_of(const Deviation& best, const Deviation& median) {
  if (best.ratio > 1 && best.is_beyond_tolerance)
    return best.is_beyond_noise ? Standing::slower : Standing::inconclusive;
  if (median.ratio > 1 && median.is_outlier()) return Standing::unsteady;
  return best.is_outlier() ? Standing::faster : Standing::typical;
}

// Sorts the worst first.
std::pair<Standing, double> rank_of(const FleetCell& cell) {
  const bool by_median = cell.standing == Standing::unsteady;
  return {cell.standing, -(by_median ? cell.median_ratio : cell.ratio).value_or(0)};
}

class FleetJudge {
 public:
  FleetJudge(Fleet& fleet, const std::vector<FiledResult>& results)
      : fleet_(fleet), tests_(results.size()) {
    for (const FiledResult& filed : results) hosts_by_model_[filed.model()].insert(filed.host());
  }

  void add_case(const Peers& peers) {
    const std::size_t index = fleet_.cases.size();
    FleetCase& item =
        fleet_.cases.emplace_back(FleetCase{peers.front().result->spec, peers.front().model()});
    if (item.spec.device.kind != DeviceKind::cpu)
      item.spec.device.id = name_of(item.spec.device.kind);

    Peers timed;
    for (const FiledResult& filed : peers) {
      if (has_time(filed)) {
        timed.push_back(filed);
      } else {
        add_untimed(index, filed);
      }
    }
    if (!timed.empty()) add_timed(index, timed);
    add_missing(index, peers);
  }

  void finish() {
    for (FleetDevice& device : fleet_.devices) std::ranges::stable_sort(device.cells, {}, rank_of);
    std::ranges::stable_sort(fleet_.devices, {},
                             [](const FleetDevice& device) { return rank_of(device.worst()); });
    std::ranges::stable_sort(fleet_.failures, [](const FleetFailure& a, const FleetFailure& b) {
      if (a.kind != b.kind) return a.kind < b.kind;
      return a.host != b.host ? NaturalOrder()(a.host, b.host) : NaturalOrder()(a.device, b.device);
    });
    const auto warn = [&](const std::string& before, const auto& hosts, const std::string& after) {
      if (!hosts.empty())
        fleet_.warnings.push_back(before + name_some({hosts.begin(), hosts.end()}) + after);
    };
    warn("something else was using the device during a slow case on ", busy_hosts_, "");
    warn("a slow case on ", hosts_with_one_round_,
         " had only one round, which a passing disturbance can spoil; confirm it with --rounds 10");
  }

 private:
  void add_cell(const std::string& host, const std::string& id, FleetCell cell) {
    const std::string& model = fleet_.cases[cell.case_index].model;
    const auto [place, is_new] = places_.try_emplace({host, id, model}, fleet_.devices.size());
    if (is_new) fleet_.devices.push_back({host, id, model});
    fleet_.devices[place->second].cells.push_back(std::move(cell));
  }

  // It failed, or else its time is zero, which no ratio can be made of.
  void add_untimed(std::size_t index, const FiledResult& filed) {
    const Result& result = *filed.result;
    FleetCell cell{.case_index = index, .file = filed.file->path};
    if (result.status == Status::failed) {
      cell.standing = Standing::failed;
      cell.reason = result.reason;
      fleet_.failures.push_back({FailureKind::failed, filed.host(), result.reason, cell.file,
                                 result.spec.device.id, index});
    }
    add_cell(filed.host(), result.spec.device.id, std::move(cell));
  }

  void add_timed(std::size_t index, const Peers& timed) {
    const std::vector<double> bests_s = best_times_s(timed);
    std::vector<double> medians_s;
    std::vector<const Statistics*> times_s;
    for (const FiledResult& filed : timed) {
      times_s.push_back(&filed.result->timings->time_s);
      medians_s.push_back(times_s.back()->median);
    }
    const Disturbances disturbances(times_s);
    const Deviations bests = find_deviations(bests_s, fleet_.rules.tolerance, tests_);
    const Deviations medians = find_deviations(medians_s, fleet_.rules.tolerance, tests_);
    FleetCase& item = fleet_.cases[index];
    item.peers = timed.size();
    item.typical_s = bests.median;
    item.scatter = bests.scatter;
    for (std::size_t i = 0; i < timed.size(); ++i) {
      FleetCell cell{index, Standing::not_judged, timed[i].file->path, bests_s[i], medians_s[i]};
      if (item.is_judged()) {
        cell.standing = standing_of(bests.each[i], medians.each[i]);
        cell.ratio = bests.each[i].ratio;
        cell.median_ratio = medians.each[i].ratio;
      }
      if (cell.standing == Standing::slower && disturbances.could_explain(*times_s[i], bests_s[i]))
        cell.standing = Standing::inconclusive;
      if (cell.standing == Standing::slower) note_doubts_about(timed[i]);
      add_cell(timed[i].host(), timed[i].result->spec.device.id, std::move(cell));
    }
  }

  // This goes by the device's id, so that it also finds a host that has lost one of its GPUs.
  void add_missing(std::size_t index, const Peers& peers) {
    std::map<std::string, std::set<std::string>> hosts_by_id;
    for (const FiledResult& filed : peers)
      hosts_by_id[filed.result->spec.device.id].insert(filed.host());
    const std::set<std::string>& all_hosts = hosts_by_model_.at(fleet_.cases[index].model);
    for (const auto& [id, hosts] : hosts_by_id) {
      if (2 * hosts.size() <= all_hosts.size()) continue;
      for (const std::string& host : all_hosts) {
        if (!hosts.contains(host)) add_cell(host, id, {index, Standing::missing});
      }
    }
  }

  void note_doubts_about(const FiledResult& outlier) {
    const Result& result = *outlier.result;
    if (std::ranges::any_of(result.warnings, &Warning::is_about_load))
      busy_hosts_.insert(outlier.host());
    // A health check has no rounds to ask for.
    if (result.rounds() == 1 && !outlier.file->health) hosts_with_one_round_.insert(outlier.host());
  }

  Fleet& fleet_;
  std::size_t tests_;
  std::map<std::string, std::set<std::string>> hosts_by_model_;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> places_;
  std::set<std::string, NaturalOrder> busy_hosts_;
  std::set<std::string, NaturalOrder> hosts_with_one_round_;
};

}  // namespace

Fleet judge_fleet(const std::vector<ResultFile>& files, const FleetRules& rules) {
  FleetRuns runs = latest_runs(files, rules);
  Fleet fleet{.rules = rules,
              .hosts = runs.hosts,
              .health_verdicts = runs.health_verdicts,
              .failures = std::move(runs.failures),
              .warnings = std::move(runs.warnings)};
  append(differences_among(runs.results), fleet.warnings);
  FleetJudge judge(fleet, runs.results);
  for (const Peers& peers : peers_among(runs.results)) judge.add_case(peers);
  judge.finish();
  return fleet;
}

std::vector<DeviceCell> worst_cells(const Fleet& fleet, const std::vector<Standing>& standings) {
  std::vector<DeviceCell> cells;
  for (const FleetDevice& device : fleet.devices) {
    for (const FleetCell& cell : device.cells) {
      if (std::ranges::count(standings, cell.standing) > 0) cells.emplace_back(&device, &cell);
    }
  }
  std::ranges::stable_sort(cells, {}, [](const DeviceCell& each) { return rank_of(*each.second); });
  return cells;
}

}  // namespace bench::analysis
