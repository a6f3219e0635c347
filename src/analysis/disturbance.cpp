#include "analysis/disturbance.hpp"

#include <algorithm>

#include "analysis/levels.hpp"
#include "model/append.hpp"

namespace bench::analysis {
namespace {

constexpr double kCommonShare = 0.01;
constexpr double kLeastUnusualGap = 0.03;

// How far the second fastest round lies above the fastest sample, as a share of that.
double gap_at_best(const Statistics& time_s) {
  std::vector<double> rounds_s = time_s.round_medians();
  std::ranges::sort(rounds_s);
  const double fastest_s =
      time_s.min > 0 ? std::min(time_s.min, rounds_s.front()) : rounds_s.front();
  return fastest_s > 0 ? rounds_s[rounds_s.size() > 1 ? 1 : 0] / fastest_s - 1 : 0;
}

}  // namespace

Disturbances::Disturbances(const std::vector<const Statistics*>& peers) {
  std::vector<double> gaps;
  for (const Statistics* time_s : peers) {
    append(time_s->round_medians(), rounds_s_);
    gaps.push_back(gap_at_best(*time_s));
  }
  std::ranges::sort(rounds_s_);
  typical_gap_ = median_of(gaps);
}

bool Disturbances::could_explain(const Statistics& time_s, double best_s) const {
  const auto own = std::ssize(time_s.round_medians());  // None of them is below its best time.
  const auto as_slow = rounds_s_.end() - std::ranges::lower_bound(rounds_s_, best_s) - own;
  return static_cast<double>(as_slow) >
             kCommonShare * static_cast<double>(std::ssize(rounds_s_) - own) &&
         gap_at_best(time_s) > typical_gap_ + std::max(typical_gap_, kLeastUnusualGap);
}

}  // namespace bench::analysis
