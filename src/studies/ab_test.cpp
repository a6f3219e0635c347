#include "studies/ab_test.hpp"

#include <algorithm>
#include <cmath>

#include "harness/warnings.hpp"
#include "model/rounds.hpp"
#include "platform/device.hpp"

namespace bench::studies {
namespace {

constexpr double kUsualTimeS = 18;
// A case that looks slower is measured this many times as often as the others.
constexpr std::size_t kExtraSampling = 6;
constexpr std::size_t kMostPairs = 1000;

// A build has hung if a case takes this many times longer than it did before.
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

}  // namespace

AbTest::AbTest(BenchBinary before, BenchBinary after, const std::vector<runner::Job>& jobs,
               std::map<std::string, Description> workloads)
    : builds_{std::move(before), std::move(after)}, workloads_(std::move(workloads)) {
  for (const runner::Job& job : jobs) cases_.push_back({job});
}

bool AbTest::run(const Rules& rules) {
  const double start_s = platform::now_s();
  for (CaseRounds& item : cases_) {
    if (!measure_pair(item, rules, std::nullopt)) return false;
  }
  const double first_pairs_s = platform::now_s() - start_s;
  const double end_s = start_s + rules.time_s.value_or(std::max(
                                     kUsualTimeS, pairs_needed(cases_.size()) * first_pairs_s));
  while (CaseRounds* item = next_to_measure(end_s - platform::now_s())) {
    if (!measure_pair(*item, rules, end_s - platform::now_s())) return false;
  }
  return true;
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

bool AbTest::measure_pair(CaseRounds& item, const Rules& rules, std::optional<double> left_s) {
  const CaseSpec& spec = item.job.planned.spec;
  const std::size_t round = item.rounds[0].size();
  rules.progress(item.job, round, left_s);
  const double start_s = platform::now_s();
  std::array<Result, 2> pair;
  for (const std::size_t side : {round % 2, 1 - round % 2}) {
    const bool known = round > 0 || (side == 1 && pair[0].timings);
    const double usual_s = round > 0 ? item.pair_s : platform::now_s() - start_s;
    auto measured = builds_.at(side).measure(
        item.job, workloads_.at(spec.workload), cpus_for_pair(spec, round),
        std::max(kSoonestHungS,
                 known ? kHungFactor * usual_s : rules.time_s.value_or(kLongestFirstS)));
    if (!measured) return false;
    // The old build may be from before there was such a case.
    if (measured->refused && side == 0)
      measured->result.skip(SkipCause::impossible, measured->result.reason);
    pair.at(side) = std::move(measured->result);
  }
  item.pair_s = platform::now_s() - start_s;
  const bool timed = pair[0].timings && pair[1].timings;
  for (std::size_t side = 0; side < 2; ++side) {
    if (timed) item.times_s.at(side).push_back(pair.at(side).timings->time_s.median);
    item.rounds.at(side).push_back(std::move(pair.at(side)));
  }
  item.evidence = timed && round + 1 < kMostPairs ? rules.evidence(item.times_s[0], item.times_s[1])
                                                  : Evidence::conclusive;
  return true;
}

std::vector<Result> AbTest::results(std::size_t side) const {
  std::vector<Result> all;
  for (const CaseRounds& item : cases_) {
    if (item.rounds.at(side).empty()) continue;
    all.push_back(combine_rounds(item.rounds.at(side)));
    harness::review_rounds(all.back(), item.job.method.stopping);
  }
  return all;
}

}  // namespace bench::studies
