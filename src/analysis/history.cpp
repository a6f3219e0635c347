#include "analysis/history.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <unordered_map>

#include "analysis/compare.hpp"
#include "analysis/machines.hpp"
#include "analysis/steps.hpp"
#include "model/case_filter.hpp"
#include "model/rounds.hpp"

namespace bench::analysis {
namespace {

using RunResults = std::vector<const Result*>;

// Adds the runs to `history`, and returns the results of each. Merging and resuming copy results
// from one file to another, so a case that an earlier file had from the same run is left out.
std::vector<RunResults> split_into_runs(const std::vector<ResultFile>& files, History& history) {
  using RunName = std::tuple<std::string, std::string, std::string>;
  std::vector<RunResults> runs;
  std::map<RunName, RunResults> earlier;
  const auto is_copy = [](const Result& result, const Result& other) {
    return (result.origin || other.origin) && result.timings && other.timings &&
           result.timings->time_s.median == other.timings->time_s.median &&
           key_with_id(result.spec) == key_with_id(other.spec);
  };
  const bool may_have_copies = std::ranges::any_of(files, [](const ResultFile& file) {
    return std::ranges::any_of(file.results, [](const Result& r) { return r.origin != nullptr; });
  });
  for (const ResultFile& file : files) {
    std::map<RunName, std::size_t> places;
    for (const Result& result : file.results) {
      if (result.status == Status::skipped) continue;
      const RunContext& context = file.context_of(result);
      const RunName name{context.host.name, context.date, context.label};
      if (may_have_copies && std::ranges::any_of(earlier[name], [&](const Result* other) {
            return is_copy(result, *other);
          }))
        continue;
      const auto [place, is_new] = places.try_emplace(name, runs.size());
      if (is_new) {
        runs.emplace_back();
        history.runs.push_back({file.path, context});
      }
      runs[place->second].push_back(&result);
    }
    for (const auto& [name, place] : places)
      earlier[name].insert(earlier[name].end(), runs[place].begin(), runs[place].end());
  }
  return runs;
}

std::string machine_name(const MachineIdentity& machine, const RunContext& context,
                         const DeviceInfo& device) {
  const std::string& model = device.name.empty() ? context.host.cpu : device.name;
  const std::string host = !machine.host.empty()       ? machine.host
                           : context.host.name.empty() ? "an unnamed host"
                                                       : "various hosts";
  return model.empty() ? host : host + " (" + model + ")";
}

// Deals results out to their series, in the order of the runs.
class TrendBuilder {
 public:
  explicit TrendBuilder(History& history)
      : history_(history), machines_(identify_machines(history.runs, history.rules.machines)) {}

  // `repeats` are all of one case in one run, and count as its rounds.
  void add(std::size_t run, const RunResults& repeats) {
    const Result& result = *repeats.front();
    std::optional<Result> combined;
    const Result& whole = repeats.size() > 1 ? combined.emplace(combine_rounds(repeats)) : result;
    const std::optional<Statistics> cost = cost_statistics(whole, history_.rules.by);
    if (whole.timings && !(cost && cost->median > 0)) return;

    const std::string key =
        machines_[run].key + "\n" + result.spec.tool + "\n" + key_with_id(result.spec);
    const auto [entry, is_new] = open_.try_emplace(key);
    OpenTrend& open = entry->second;
    if (is_new) start(open, run, result.spec, "");
    if (!cost) {
      history_.trends[open.index].failed_runs.push_back(run);
      history_.trends[open.index].last_failure = whole.reason;
      return;
    }
    if (open.reference != nullptr) {
      if (const auto why = why_not_comparable(*open.reference, result, history_.rules.by))
        start(open, run, result.spec, *why);
    }
    if (open.reference == nullptr || open.reference->spec.data_digests.empty() ||
        !result.spec.data_digests.empty())
      open.reference = &result;
    Trend& trend = history_.trends[open.index];
    trend.runs.push_back(run);
    trend.values.push_back(cost->median);
    trend.checked = trend.checked && result.spec.tool.empty() && !result.checks.empty();
  }

 private:
  struct OpenTrend {
    std::size_t index = 0;

    // What the next result's problem is compared with: the latest with a digest, if any had one.
    const Result* reference = nullptr;
  };

  void start(OpenTrend& open, std::size_t run, const CaseSpec& spec, const std::string& reason) {
    const MachineIdentity& machine = machines_[run];
    open = {history_.trends.size()};
    history_.trends.push_back({spec, machine.host,
                               machine_name(machine, history_.runs[run].context, spec.device),
                               reason});
  }

  History& history_;
  std::vector<MachineIdentity> machines_;
  std::unordered_map<std::string, OpenTrend> open_;
};

std::vector<TrendStep> in_order_of_runs(const History& history, const auto& steps_of) {
  std::multimap<std::size_t, TrendStep> by_run;
  for (const Trend& trend : history.trends) {
    for (const Step& step : steps_of(trend))
      by_run.emplace(trend.runs[step.first], history.locate(trend, step));
  }
  std::vector<TrendStep> found;
  found.reserve(by_run.size());
  for (const auto& [run, step] : by_run) found.push_back(step);
  return found;
}

}  // namespace

History find_history(const std::vector<ResultFile>& files, const HistoryRules& rules) {
  History history{rules};
  const std::vector<RunResults> runs = split_into_runs(files, history);
  TrendBuilder builder(history);
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const RunResults& repeats : group_by(runs[run], key_with_id)) {
      if (rules.filter.empty() || matches_filter(repeats.front()->spec, rules.filter))
        builder.add(run, repeats);
    }
  }
  for (Trend& trend : history.trends) {
    trend.steps = find_steps(trend.values, rules.tolerance);
    trend.unconfirmed = find_recent_change(trend.values, trend.steps, rules.tolerance);
  }
  return history;
}

std::vector<TrendStep> steps_in(const History& history) {
  return in_order_of_runs(history, [](const Trend& trend) { return std::span(trend.steps); });
}

std::vector<TrendStep> unconfirmed_in(const History& history) {
  return in_order_of_runs(history, [](const Trend& trend) {
    return trend.unconfirmed ? std::span(&*trend.unconfirmed, 1) : std::span<const Step>();
  });
}

std::vector<std::string> differences_at(const TrendStep& found) {
  RunContext before = found.last_before.context;
  before.host.name = found.first_after.context.host.name;
  return machine_differences({&before}, {&found.first_after.context});
}

}  // namespace bench::analysis
