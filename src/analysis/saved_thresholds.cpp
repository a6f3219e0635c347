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

// A run of `bench threshold` has its rivals in the order in which it was given them.
Rivals rivals_in(const ResultFile& file, const ThresholdQuery& query) {
  const std::vector<const CaseSpec*> specs = specs_of(file.results);
  const std::optional<ThresholdQuestion>& asked = file.context.threshold;
  const Between between = query.between.value_or(asked ? asked->between : what_varies(specs));
  std::map<std::string, Rival> held;
  std::vector<std::string> ids;
  for (const Rival& rival : rivals_among(specs, between)) held[ids.emplace_back(rival.id)] = rival;
  const std::string listed = ids.empty() ? "none" : join(ids, ", ");
  if (!query.rivals.empty()) {
    ids = query.rivals;
    if (between == Between::device)
      std::ranges::replace(ids, std::string("cuda"), std::string("cuda:0"));
  } else if (!asked && held.contains("cpu") && held.contains("cuda:0")) {
    ids = {"cpu", "cuda:0"};
  }
  if (ids.size() != 2 || ids[0] == ids[1] || !held.contains(ids[0]) || !held.contains(ids[1])) {
    throw InputError(fmt::format("--{} must name two of the {} in {}, which are: {}",
                                 name_of(between), plural_noun(between), file.path, listed));
  }
  return {held.at(ids[0]), held.at(ids[1]), between};
}

void require_one_model_each(const std::vector<Result>& results, const std::string& path) {
  std::map<std::string, std::set<std::string>> models;
  for (const Result& result : results)
    models[result.spec.device.id].insert(result.spec.device.name);
  for (const auto& [id, names] : models) {
    if (names.size() < 2) continue;
    throw InputError(fmt::format("in {}, {} is several devices, which have no one threshold: {}",
                                 path, id, join({names.begin(), names.end()}, ", ")));
  }
}

}  // namespace

SavedThresholds saved_thresholds(const ResultFile& file, const Workloads& workloads,
                                 const ThresholdQuery& query) {
  SavedThresholds saved{{rivals_in(file, query), {}, query.by}, file.results};
  Thresholds& thresholds = saved.thresholds;
  std::erase_if(saved.results, [&](const Result& result) {
    return !takes_part(result.spec, thresholds) || result.skip_cause == SkipCause::dry_run;
  });
  require_one_model_each(saved.results, file.path);
  saved.results = combine_repeats(std::move(saved.results), full_name);
  const std::string axis =
      query.over.empty() && file.context.threshold ? file.context.threshold->over : query.over;
  for (const std::vector<Result>& group : group_by(saved.results, workload_key)) {
    const SweepAxis over = find_axis(specs_of(group), axis,
                                     declared_parameters(workloads, group.front().spec.workload),
                                     file.context.option_order);
    if (over.members.empty()) continue;
    const std::vector<Pair> pairs = pair_up(group, thresholds);
    std::set<std::size_t> paired;
    for (const auto& [a, b] : pairs) paired.insert({a, b});
    saved.unpaired += group.size() - paired.size();
    for (ThresholdRow& row : threshold_rows(group, pairs, over, query.by))
      thresholds.rows.push_back(std::move(row));
  }
  if (thresholds.rows.empty()) {
    throw InputError(fmt::format("{} has no sweep{} that was measured on both {} and {}", file.path,
                                 query.over.empty() ? "" : " over " + query.over,
                                 thresholds.a.label, thresholds.b.label));
  }
  return saved;
}

}  // namespace bench::analysis
