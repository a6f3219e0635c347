#include "analysis/saved_thresholds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/case_labels.hpp"
#include "analysis/threshold.hpp"
#include "model/rounds.hpp"
#include "model/workloads.hpp"
#include "text/strings.hpp"

namespace bench::analysis {
namespace {

// A run of `bench threshold` has its devices in the order in which it was given them.
Thresholds devices_in(const ResultFile& file, const ThresholdQuery& query) {
  std::map<std::string, DeviceInfo> devices;
  std::map<std::string, std::set<std::string>> models;
  std::vector<std::string> ids;
  for (const Result& result : file.results) {
    const DeviceInfo& device = result.spec.device;
    if (devices.emplace(device.id, device).second) ids.push_back(device.id);
    models[device.id].insert(device.name);
  }
  const std::string held = ids.empty() ? "none" : join(ids, ", ");
  if (!query.devices.empty()) {
    ids = query.devices;
    std::ranges::replace(ids, std::string("cuda"), std::string("cuda:0"));
  } else if (!file.context.threshold && devices.contains("cpu") && devices.contains("cuda:0")) {
    ids = {"cpu", "cuda:0"};
  }
  if (ids.size() != 2 || ids[0] == ids[1] || !devices.contains(ids[0]) ||
      !devices.contains(ids[1])) {
    throw InputError(
        fmt::format("--device must name two of the devices in {}, which are: {}", file.path, held));
  }
  for (const std::string& id : ids) {
    if (models[id].size() < 2) continue;
    throw InputError(fmt::format("in {}, {} is several devices, which have no one threshold: {}",
                                 file.path, id,
                                 join({models[id].begin(), models[id].end()}, ", ")));
  }
  return {devices.at(ids[0]), devices.at(ids[1]), {}, query.by};
}

}  // namespace

SavedThresholds saved_thresholds(const ResultFile& file, const Workloads& workloads,
                                 const ThresholdQuery& query) {
  SavedThresholds saved{devices_in(file, query), combine_repeats(file.results, full_name)};
  Thresholds& thresholds = saved.thresholds;
  std::erase_if(saved.results, [&](const Result& result) {
    const std::string& id = result.spec.device.id;
    return (id != thresholds.a.id && id != thresholds.b.id) ||
           result.skip_cause == SkipCause::dry_run;
  });
  const std::string axis =
      query.over.empty() && file.context.threshold ? file.context.threshold->over : query.over;
  for (const std::vector<Result>& group : group_by(saved.results, workload_key)) {
    const SweepAxis over = find_axis(specs_of(group), axis,
                                     declared_parameters(workloads, group.front().spec.workload),
                                     file.context.option_order);
    if (over.members.empty()) continue;
    const std::vector<Pair> pairs = pair_up(group, thresholds.a.id, thresholds.b.id);
    std::set<std::size_t> paired;
    for (const auto& [a, b] : pairs) paired.insert({a, b});
    saved.unpaired += group.size() - paired.size();
    for (ThresholdRow& row : threshold_rows(group, pairs, over, query.by))
      thresholds.rows.push_back(std::move(row));
  }
  if (thresholds.rows.empty()) {
    throw InputError(fmt::format("{} has no sweep{} that was measured on both {} and {}", file.path,
                                 query.over.empty() ? "" : " over " + query.over, thresholds.a.id,
                                 thresholds.b.id));
  }
  return saved;
}

}  // namespace bench::analysis
