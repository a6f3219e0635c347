// The series is first cut wherever it may have a step. Then each cut is moved to the best place
// between its neighbours, and the weakest are dropped, until all that remain are justified. This
// works on logarithms, so that a step of 10% is the same at any level.
#include "analysis/steps.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/change.hpp"
#include "analysis/levels.hpp"

namespace bench::analysis {
namespace {

// These two hold each test to a false step in about one flat series in 200, whatever its length.
constexpr double kFalseStepRate = 0.005;
constexpr double kRankEvidenceNeeded = 7.6;  // And the logarithm of the length.

constexpr double kScoreWorthACut = 3;
constexpr double kJumpInSigmas = 3;
constexpr double kRecentChangeInSigmas = 5;

// Where each level starts, and then where the last one ends.
using Cuts = std::vector<std::size_t>;

Logs stretch(Logs logs, std::size_t start, std::size_t end) {
  return logs.subspan(start, end - start);
}

// The noise, from the differences between neighbours, which few steps or spikes can reach.
double sigma_between_neighbours(Logs logs) {
  constexpr double kMedianDifferenceInSigmas = 0.954;
  std::vector<double> differences;
  for (std::size_t i = 1; i < logs.size(); ++i)
    differences.push_back(std::abs(logs[i] - logs[i - 1]));
  return median_of(differences) / kMedianDifferenceInSigmas;
}

// Adds the cuts after the last one, up to and including `end`, by binary segmentation.
void cut_up_to(std::size_t end, Logs logs, Cuts& cuts) {
  for (Cuts ends{end}; !ends.empty();) {
    const Logs part = stretch(logs, cuts.back(), ends.back());
    const Split split = part.size() < kShortestSeries ? Split() : best_split(part, kShortestLevel);
    if (split.first > 0 && (split.score > kScoreWorthACut || part.size() <= 2 * kShortestSeries)) {
      ends.push_back(cuts.back() + split.first);
    } else {
      cuts.push_back(ends.back());
      ends.pop_back();
    }
  }
}

// A short level hardly changes the ranks of a long series, so every clear jump gets a cut too.
Cuts possible_cuts(Logs logs) {
  const double jump = kJumpInSigmas * sigma_between_neighbours(logs);
  Cuts cuts{0};
  for (std::size_t i = kShortestLevel; i + kShortestLevel <= logs.size(); ++i) {
    const auto before = std::ranges::minmax(stretch(logs, i - kShortestLevel, i));
    const auto after = std::ranges::minmax(stretch(logs, i, i + kShortestLevel));
    if (i >= cuts.back() + kShortestLevel &&
        std::max(after.min - before.max, before.min - after.max) > jump)
      cut_up_to(i, logs, cuts);
  }
  cut_up_to(logs.size(), logs, cuts);
  return cuts;
}

Step step_at(std::size_t cut, const Cuts& cuts, Logs logs) {
  const Logs before = stretch(logs, cuts[cut - 1], cuts[cut]);
  const Logs after = stretch(logs, cuts[cut], cuts[cut + 1]);
  return {cuts[cut], std::exp(median_of(before)), std::exp(median_of(after)),
          std::exp(shift_between(before, after))};
}

// A cut between its two neighbours.
struct Weighed {
  Step step;
  double support = 0;  // A logarithm, which is above zero if the cut is justified.
};

std::vector<Weighed> place_and_weigh(Logs logs, Cuts& cuts, double tolerance) {
  std::vector<double> rank_evidence(cuts.size());
  for (std::size_t cut = 1; cut + 1 < cuts.size(); ++cut) {
    const Split split = best_split(stretch(logs, cuts[cut - 1], cuts[cut + 1]), kShortestLevel);
    cuts[cut] = cuts[cut - 1] + split.first;
    rank_evidence[cut] = split.rank_evidence;
  }
  std::vector<double> residuals;
  for (std::size_t cut = 1; cut < cuts.size(); ++cut) {
    const Logs level = stretch(logs, cuts[cut - 1], cuts[cut]);
    const double median = median_of(level);
    for (const double value : level) residuals.push_back(value - median);
  }

  const auto length = static_cast<double>(logs.size());
  std::vector<Weighed> all;
  for (std::size_t cut = 1; cut + 1 < cuts.size(); ++cut) {
    const Logs before = stretch(logs, cuts[cut - 1], cuts[cut]);
    const Logs after = stretch(logs, cuts[cut], cuts[cut + 1]);
    const Step step = step_at(cut, cuts, logs);
    Weighed& weighed = all.emplace_back(Weighed{step, -INFINITY});
    if (std::abs(step.ratio - 1) <= tolerance) continue;
    std::vector<double> others = residuals;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(cuts[cut - 1]),
                 others.begin() + static_cast<std::ptrdiff_t>(cuts[cut + 1]));
    weighed.support =
        std::max(rank_evidence[cut] - kRankEvidenceNeeded,
                 std::log(kFalseStepRate / chance_of_difference(before, after, others))) -
        std::log(length);
  }
  return all;
}

// Never two neighbours at once, since one of them may be justified without the other. False if
// every cut is justified.
bool drop_weakest(const std::vector<Weighed>& all, Cuts& cuts) {
  const std::size_t count = cuts.size();
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double support = all[i].support;
    if (support <= 0 && (i == 0 || support < all[i - 1].support) &&
        (i + 1 == all.size() || support <= all[i + 1].support))
      std::erase(cuts, all[i].step.first);
  }
  return cuts.size() < count;
}

}  // namespace

std::vector<Step> find_steps(std::span<const double> values, double tolerance) {
  if (values.size() < kShortestSeries) return {};
  const std::vector<double> logs = logarithms({values.begin(), values.end()});
  Cuts cuts = possible_cuts(logs);
  while (drop_weakest(place_and_weigh(logs, cuts, tolerance), cuts)) {
  }
  for (std::size_t cut = 1; cut + 1 < cuts.size(); ++cut) {
    const std::size_t start = cuts[cut - 1];
    cuts[cut] = start + likeliest_place(stretch(logs, start, cuts[cut + 1]), cuts[cut] - start);
  }
  std::vector<Step> steps;
  for (std::size_t cut = 1; cut + 1 < cuts.size(); ++cut) steps.push_back(step_at(cut, cuts, logs));
  return steps;
}

std::optional<Step> find_recent_change(std::span<const double> values,
                                       const std::vector<Step>& steps, double tolerance) {
  if (values.size() < kShortestSeries) return std::nullopt;
  const double level = steps.empty() ? median_of(values) : steps.back().after;
  const double noise =
      kRecentChangeInSigmas * sigma_between_neighbours(logarithms({values.begin(), values.end()}));
  const auto stands_clear = [&](double value) {
    return std::abs(std::log(value / level)) > noise && std::abs(value / level - 1) > tolerance &&
           (value > level) == (values.back() > level);
  };
  std::size_t first = values.size();
  while (values.size() - first < kShortestLevel - 1 && stands_clear(values[first - 1])) --first;
  if (first == values.size()) return std::nullopt;
  const double recent = median_of(values.subspan(first));
  return Step{first, level, recent, recent / level};
}

}  // namespace bench::analysis
