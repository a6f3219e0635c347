#include "harness/tournament.hpp"

#include <algorithm>
#include <cmath>

#include "stats/statistics.hpp"

namespace bench::harness {
namespace {

constexpr double kTurnS = 5e-4;
constexpr double kMostRunsPerTurn = 256;
constexpr int kRounds = 9;
constexpr double kBudgetS = 0.5;
constexpr double kHopeless = 1.5;

struct Entrant {
  std::size_t index = 0;
  std::function<void()> turn;
  int runs_per_turn = 1;
  std::vector<double> times_s;
  double median_s = 0;
};

double time_on(platform::Device& device, const std::function<void()>& work) {
  device.mark(0);
  work();
  device.mark(1);
  device.synchronize();
  return device.elapsed_s(0, 1);
}

// The first run pays for loading code, so it only stands in until there is time for another.
Entrant enter(platform::Device& device, Clock clock, std::size_t index,
              const std::function<void()>& candidate) {
  double run_s = time_on(device, candidate);
  if (run_s < kBudgetS) run_s = time_on(device, candidate);
  const int runs = static_cast<int>(std::clamp(std::ceil(kTurnS / run_s), 1.0, kMostRunsPerTurn));
  const auto batch = [runs, clock, &candidate, &device] {
    for (int i = 0; i < runs; ++i) {
      candidate();
      if (clock == Clock::host) device.synchronize();
    }
  };
  const std::function<void()> recorded = clock == Clock::host ? nullptr : device.record(batch);
  return {index, recorded ? recorded : batch, runs, {}, run_s};
}

}  // namespace

std::size_t find_fastest(platform::Device& device, Clock clock,
                         const std::vector<std::function<void()>>& candidates) {
  if (candidates.size() == 1) return 0;
  std::vector<Entrant> entrants;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (candidates[i]) entrants.push_back(enter(device, clock, i, candidates[i]));
  }
  const auto leader = [&]() -> const Entrant& {
    return *std::min_element(entrants.begin(), entrants.end(),
                             [](const auto& a, const auto& b) { return a.median_s < b.median_s; });
  };
  const double deadline_s = platform::now_s() + kBudgetS;
  for (int round = 0; round < kRounds && entrants.size() > 1; ++round) {
    if (platform::now_s() + leader().median_s > deadline_s) break;
    for (Entrant& entrant : entrants) {
      entrant.times_s.push_back(time_on(device, entrant.turn) / entrant.runs_per_turn);
      entrant.median_s = summarise(entrant.times_s).median;
    }
    if (round < 2) continue;
    const double limit_s = kHopeless * leader().median_s;
    std::erase_if(entrants, [&](const Entrant& entrant) { return entrant.median_s > limit_s; });
  }
  return leader().index;
}

}  // namespace bench::harness
