#include "studies/ab_test.hpp"

#include <algorithm>
#include <cmath>

#include "harness/warnings.hpp"
#include "model/rounds.hpp"
#include "platform/device.hpp"

namespace bench::runner {
namespace {

constexpr double kUsualTimeS = 18;
constexpr std::size_t kSuspectsTurns = 6;  // For each turn of another case.
constexpr std::size_t kMostPairs = 1000;

// A build that takes this long over a case, against what the case has taken before, has hung.
constexpr double kHungFactor = 50;
constexpr double kSoonestHungS = 30;
constexpr double kLongestFirstS = 3600;

// For the sign test: seven for one case, another each time that the cases double, and two to spare.
double pairs_needed(std::size_t cases) {
  return 9 + std::ceil(std::log2(static_cast<double>(cases)));
}

// On a shared machine each core's speed follows its own neighbours, so two rounds on one core agree
// far better than two anywhere. Each core has its turn, in both orders.
std::vector<int> cpus_for_pair(const CaseSpec& spec, std::size_t round) {
  if (spec.device.id != "cpu" || spec.threads() != 1) return {};
  return {spec.device.cpus[round / 2 % spec.device.cpus.size()]};
}

}  // namespace

Alternation::Alternation(OtherBench before, OtherBench after, const std::vector<Job>& jobs,
                         std::map<std::string, Description> workloads)
    : builds_{std::move(before), std::move(after)}, workloads_(std::move(workloads)) {
  for (const Job& job : jobs) subjects_.push_back({job});
}

bool Alternation::run(const Rules& rules) {
  const double start_s = platform::now_s();
  for (Subject& subject : subjects_) {
    if (!measure_pair(subject, rules, std::nullopt)) return false;
  }
  const double first_pairs_s = platform::now_s() - start_s;
  const double end_s = start_s + rules.time_s.value_or(std::max(
                                     kUsualTimeS, pairs_needed(subjects_.size()) * first_pairs_s));
  while (Subject* subject = most_deserving(end_s - platform::now_s())) {
    if (!measure_pair(*subject, rules, end_s - platform::now_s())) return false;
  }
  return true;
}

Alternation::Subject* Alternation::most_deserving(double left_s) {
  const auto turns_had = [](const Subject& subject) {
    return subject.rounds[0].size() * (subject.standing == Standing::suspect ? 1 : kSuspectsTurns);
  };
  Subject* best = nullptr;
  for (Subject& subject : subjects_) {
    if (subject.standing == Standing::settled || subject.pair_s > left_s) continue;
    if (best == nullptr || turns_had(subject) < turns_had(*best)) best = &subject;
  }
  return best;
}

bool Alternation::measure_pair(Subject& subject, const Rules& rules, std::optional<double> left_s) {
  const CaseSpec& spec = subject.job.planned.spec;
  const std::size_t round = subject.rounds[0].size();
  rules.progress(subject.job, round, left_s);
  const double start_s = platform::now_s();
  std::array<Result, 2> pair;
  for (const std::size_t side : {round % 2, 1 - round % 2}) {
    const bool known = round > 0 || (side == 1 && pair[0].timings);
    const double usual_s = round > 0 ? subject.pair_s : platform::now_s() - start_s;
    auto measured = builds_.at(side).measure(
        subject.job, workloads_.at(spec.workload), cpus_for_pair(spec, round),
        std::max(kSoonestHungS,
                 known ? kHungFactor * usual_s : rules.time_s.value_or(kLongestFirstS)));
    if (!measured) return false;
    // The old build may be from before there was such a case.
    if (measured->refused && side == 0) measured->result.status = Status::skipped;
    pair.at(side) = std::move(measured->result);
  }
  subject.pair_s = platform::now_s() - start_s;
  const bool timed = pair[0].timings && pair[1].timings;
  for (std::size_t side = 0; side < 2; ++side) {
    if (timed) subject.times_s.at(side).push_back(pair.at(side).timings->time_s.median);
    subject.rounds.at(side).push_back(std::move(pair.at(side)));
  }
  subject.standing = timed && round + 1 < kMostPairs
                         ? rules.standing(subject.times_s[0], subject.times_s[1])
                         : Standing::settled;
  return true;
}

std::vector<Result> Alternation::results(std::size_t side) const {
  std::vector<Result> all;
  for (const Subject& subject : subjects_) {
    if (subject.rounds.at(side).empty()) continue;
    all.push_back(combine_rounds(subject.rounds.at(side)));
    harness::review_rounds(all.back(), subject.job.method.stopping);
  }
  return all;
}

}  // namespace bench::runner
