#include "studies/ab/ab_test.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/change.hpp"
#include "harness/warnings.hpp"
#include "model/rounds.hpp"
#include "platform/device.hpp"
#include "process/interrupt.hpp"

namespace bench::studies {
namespace {

constexpr double kUsualTimeS = 18;
// A case that looks slower is measured this many times as often as the others.
constexpr std::size_t kExtraSampling = 6;
constexpr std::size_t kMostPairs = 1000;

// A contender has hung if a case takes this many times longer than it did before.
constexpr double kHungFactor = 50;
constexpr double kSoonestHungS = 30;
constexpr double kLongestFirstS = 3600;

// The sign test needs seven pairs for one case, and one more each time that the number of cases
// doubles. Two more leave room for outliers.
double pairs_needed(std::size_t cases) {
  return 9 + std::ceil(std::log2(static_cast<double>(cases)));
}

// On a shared machine each core's speed depends on what runs beside it, so the two rounds of a pair
// agree far better if they run on the same core. Pairs go through the cores, two to a core, so that
// each core sees both orders.
std::vector<int> cpus_for_pair(const CaseSpec& spec, std::size_t round) {
  if (spec.device.id != "cpu" || spec.threads() != 1) return {};
  return {spec.device.cpus[round / 2 % spec.device.cpus.size()]};
}

// Starting CUDA or Python takes far longer than a round does, so such cases share their processes.
// Other cases do not, since a pair agrees best if nothing comes between its two rounds.
bool share_a_process(const CaseSpec& a, const CaseSpec& b) {
  const bool starts_slowly = a.device.kind != DeviceKind::cpu || !a.interpreter().empty();
  return starts_slowly && a.device.id == b.device.id && a.threads() == b.threads() &&
         a.interpreter() == b.interpreter();
}

// A contender's own repetitions within one process are not rounds, since they share its bias.
Result as_one_round(Result result) {
  const auto flatten = [](Statistics& stats) { stats.rounds.clear(); };
  if (result.timings) flatten(result.timings->time_s);
  if (result.timings) flatten(result.timings->host_time_s);
  if (result.usage && result.usage->cpu_time_s) flatten(*result.usage->cpu_time_s);
  return result;
}

}  // namespace

AbTest::AbTest(Contender& before, Contender& after, const std::vector<runner::Job>& jobs)
    : sides_{&before, &after} {
  for (const runner::Job& job : jobs) cases_.push_back({job});
}

bool AbTest::run(const Rules& rules, const std::function<Evidence(const Costs&)>& weigh) {
  const auto measure = [&](CaseRounds& first, std::optional<double> left_s) {
    const Batch batch = batch_with(first);
    if (!measure_pair(batch, rules, left_s)) return false;
    for (CaseRounds* item : batch) {
      const std::size_t pairs = item->rounds[0].size();
      const bool goes_on = item->costs[0].size() == pairs && pairs < kMostPairs;
      item->evidence = goes_on ? weigh(item->costs) : Evidence::conclusive;
    }
    return true;
  };
  const double start_s = platform::now_s();
  for (CaseRounds& item : cases_) {
    if (item.rounds[0].empty() && !measure(item, std::nullopt)) return false;
  }
  const double first_pairs_s = platform::now_s() - start_s;
  const double end_s = start_s + rules.time_s.value_or(std::max(
                                     kUsualTimeS, pairs_needed(cases_.size()) * first_pairs_s));
  while (CaseRounds* item = next_to_measure(end_s - platform::now_s())) {
    if (!measure(*item, end_s - platform::now_s())) return false;
  }
  return true;
}

bool AbTest::run(const Rules& rules, double tolerance) {
  return run(rules, [&](const Costs& costs) {
    const Change change = analysis::paired_change(costs[0], costs[1]);
    if (analysis::is_clear(change, tolerance, cases_.size())) return Evidence::conclusive;
    return change.ratio > 1 + tolerance ? Evidence::looks_slower : Evidence::undecided;
  });
}

AbTest::CaseRounds* AbTest::next_to_measure(double left_s) {
  const auto turns_had = [](const CaseRounds& item) {
    return item.rounds[0].size() * (item.evidence == Evidence::looks_slower ? 1 : kExtraSampling);
  };
  CaseRounds* best = nullptr;
  for (CaseRounds& item : cases_) {
    if (item.evidence == Evidence::conclusive || item.pair_s > left_s) continue;
    if (best == nullptr || turns_had(item) < turns_had(*best)) best = &item;
  }
  return best;
}

AbTest::Batch AbTest::batch_with(CaseRounds& first) {
  Batch batch;
  for (CaseRounds& item : cases_) {
    const bool joins = item.evidence != Evidence::conclusive &&
                       share_a_process(first.job.planned.spec, item.job.planned.spec);
    if (&item == &first || joins) batch.push_back(&item);
  }
  return batch;
}

bool AbTest::measure_pair(const Batch& batch, const Rules& rules, std::optional<double> left_s) {
  const CaseRounds& first = *batch.front();
  const std::size_t round = first.rounds[0].size();
  if (rules.progress) rules.progress(first.job, round, left_s);
  const double start_s = platform::now_s();
  std::array<std::vector<Result>, 2> pair;
  for (const std::size_t side : {round % 2, 1 - round % 2}) {
    const bool known = round > 0 || (side == 1 && pair[0].front().timings);
    const double usual_s = round > 0 ? first.pair_s : platform::now_s() - start_s;
    const double hung_s = std::max(
        kSoonestHungS, known ? kHungFactor * usual_s : rules.time_s.value_or(kLongestFirstS));
    pair.at(side) = measure_side(
        side, batch,
        {cpus_for_pair(first.job.planned.spec, round), rules.timeout_s.value_or(hung_s)});
    if (process::interrupted()) return false;
  }
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const std::array costs{cost_statistics(pair[0][i], rules.by),
                           cost_statistics(pair[1][i], rules.by)};
    batch[i]->pair_s = platform::now_s() - start_s;
    for (std::size_t side = 0; side < 2; ++side) {
      if (costs[0] && costs[1]) batch[i]->costs.at(side).push_back(costs.at(side)->median);
      batch[i]->rounds.at(side).push_back(as_one_round(std::move(pair.at(side)[i])));
    }
  }
  return true;
}

std::vector<Result> AbTest::measure_side(std::size_t side, const Batch& batch, const Turn& turn) {
  std::vector<const runner::Job*> jobs;
  for (const CaseRounds* item : batch) jobs.push_back(&item->job);
  std::vector<Contender::Round> rounds;
  if (jobs.size() > 1) rounds = sides_.at(side)->measure_together(jobs, turn);
  while (rounds.size() < jobs.size() && !process::interrupted())
    rounds.push_back(sides_.at(side)->measure(*jobs[rounds.size()], turn));

  std::vector<Result> results;
  for (auto& [result, refused] : rounds) {
    // The old side may be from before there was such a case.
    if (refused && side == 0) result.skip(SkipCause::impossible, result.reason);
    results.push_back(std::move(result));
  }
  return results;
}

std::vector<Result> AbTest::results(std::size_t side) const {
  std::vector<Result> all;
  for (const CaseRounds& item : cases_) {
    if (item.rounds.at(side).empty()) continue;
    all.push_back(combine_rounds(item.rounds.at(side)));
    if (all.back().spec.tool.empty()) harness::review_rounds(all.back(), item.job.method.stopping);
  }
  return all;
}

std::vector<runner::Job> cases_of_either(const Contender& before, const Contender& after) {
  std::vector<runner::Job> jobs;
  std::set<std::string> names;
  for (const Contender* side : {&after, &before}) {
    for (runner::Job& job : side->cases()) {
      if (names.insert(full_name(job.planned.spec)).second) jobs.push_back(std::move(job));
    }
  }
  return jobs;
}

}  // namespace bench::studies
