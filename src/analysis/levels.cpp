#include "analysis/levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/history.hpp"
#include "stats/distributions.hpp"

namespace bench::analysis {
namespace {

constexpr std::size_t kMostQuantiles = 32;
constexpr double kSpikeInSigmas = 2.5;

// All of the values in order or, if they are many, evenly spaced ones.
std::vector<double> quantiles_of(Logs values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> quantiles(std::min(sorted.size(), kMostQuantiles));
  for (std::size_t i = 0; i < quantiles.size(); ++i)
    quantiles[i] = sorted[(2 * i + 1) * sorted.size() / (2 * quantiles.size())];
  return quantiles;
}

double clipped_mean(Logs values, double middle, double reach) {
  double sum = 0;
  for (const double value : values) sum += std::clamp(value, middle - reach, middle + reach);
  return sum / static_cast<double>(values.size());
}

double chance_from_noise(Logs before, Logs after, const std::vector<double>& residuals) {
  constexpr double kMedianSizeInSigmas = 0.6745;
  constexpr double kLeastSigma = 1e-4;
  // Clipping, and levels that were fitted to these very values, both hide some of the noise.
  constexpr double kHiddenNoise = 1.15;
  std::vector<double> sizes(residuals.size());
  std::ranges::transform(residuals, sizes.begin(), [](double value) { return std::abs(value); });
  const double reach =
      kSpikeInSigmas * std::max(median_of(sizes) / kMedianSizeInSigmas, kLeastSigma);
  double squares = 0;
  double products = 0;
  double previous = 0;
  for (const double residual : residuals) {
    const double clipped = std::clamp(residual, -reach, reach);
    squares += clipped * clipped;
    products += clipped * std::exchange(previous, clipped);
  }
  // If a slow run tends to follow a slow one, each run tells less.
  const double correlation = squares > 0 ? std::clamp(products / squares, 0.0, 0.9) : 0;
  const std::int64_t degrees = std::ssize(residuals) - 2;
  const double variance =
      squares / static_cast<double>(degrees) * (1 + correlation) / (1 - correlation);

  // Each side's own clipping would hide its values that lie at the other's level.
  const double first = median_of(before);
  const double second = median_of(after);
  const double middle = std::midpoint(first, second);
  const double wide = std::abs(second - middle) + reach;
  const double difference =
      std::min(std::abs(clipped_mean(after, second, reach) - clipped_mean(before, first, reach)),
               std::abs(clipped_mean(after, middle, wide) - clipped_mean(before, middle, wide)));
  const double error =
      kHiddenNoise * std::max(std::sqrt(variance), kLeastSigma) *
      std::sqrt(1 / static_cast<double>(before.size()) + 1 / static_cast<double>(after.size()));
  return 2 * students_t_survival(difference / error, degrees);
}

// Runs elsewhere may also stray half as far as the shorter stretch lies from the longer one. This
// is the chance that as many strays would fall together as that stretch has.
double chance_from_spikes(Logs shorter, Logs longer, const std::vector<double>& residuals) {
  const double level = median_of(longer);
  const double half = (median_of(shorter) - level) / 2;
  const auto strays = [half](Logs values, double from) {
    return std::ranges::count_if(values,
                                 [&](double value) { return (value - from) * half > half * half; });
  };
  const auto inside = strays(shorter, level);
  const auto outside = strays(longer, level) + strays(residuals, 0);
  if (std::cmp_less(inside, kShortestLevel)) return 1;
  // The cut was put where strays look rarest outside it. So the stretch's own count towards their
  // share too, though they may at most double their number.
  const auto lent = std::min(inside, outside);
  const double share = static_cast<double>(outside + lent) /
                       static_cast<double>(std::ssize(longer) + std::ssize(residuals) + lent);
  return binomial_cdf(std::ssize(shorter) - inside, std::ssize(shorter), 1 - share);
}

}  // namespace

double median_of(Logs values) {
  std::vector<double> copy(values.begin(), values.end());
  const auto upper = copy.begin() + std::ssize(copy) / 2;
  std::ranges::nth_element(copy, upper);
  return copy.size() % 2 == 1 ? *upper
                              : std::midpoint(*std::max_element(copy.begin(), upper), *upper);
}

double shift_between(Logs before, Logs after) {
  const std::vector<double> earlier = quantiles_of(before);
  std::vector<double> differences;
  for (const double second : quantiles_of(after)) {
    for (const double first : earlier) differences.push_back(second - first);
  }
  return median_of(differences);
}

Split best_split(Logs values, std::size_t shortest) {
  // The mean over the thresholds places a cut best, and the best threshold sees a small step.
  constexpr double kWeightOfBest = 0.3;
  const std::size_t n = values.size();
  std::vector<double> n_log_n(n + 1);
  for (std::size_t i = 1; i <= n; ++i) n_log_n[i] = static_cast<double>(i) * std::log(i);
  const auto likelihood = [&](std::size_t below, std::size_t count) {
    return n_log_n[below] + n_log_n[count - below] - n_log_n[count];
  };
  const std::vector<double> thresholds = quantiles_of(values);
  std::vector<Split> splits(n);
  for (const double threshold : thresholds) {
    const std::size_t all =
        std::ranges::count_if(values, [&](double value) { return value <= threshold; });
    std::size_t below = 0;
    for (std::size_t first = 1; first < n; ++first) {
      below += values[first - 1] <= threshold ? 1 : 0;
      const double ratio =
          likelihood(below, first) + likelihood(all - below, n - first) - likelihood(all, n);
      splits[first].score += ratio / static_cast<double>(thresholds.size());
      splits[first].rank_evidence = std::max(splits[first].rank_evidence, ratio);
    }
  }
  Split best{shortest};
  for (std::size_t first = shortest; first + shortest <= n; ++first) {
    const double score = splits[first].score + kWeightOfBest * splits[first].rank_evidence;
    if (score > best.score) best = {first, score, splits[first].rank_evidence};
  }
  return best;
}

std::size_t likeliest_place(Logs values, std::size_t first) {
  constexpr double kWidthsInAShift = 4;
  constexpr double kLeastDensity = 0.1;  // So that a spike votes for neither side.
  const double shift = shift_between(values.first(first), values.subspan(first));
  std::vector<double> level(values.begin(), values.end());
  for (std::size_t i = first; i < level.size(); ++i) level[i] -= shift;
  const std::vector<double> usual = quantiles_of(level);
  const auto log_density = [&](double value) {
    double density = kLeastDensity;
    for (const double centre : usual)
      density += std::exp(-std::pow((value - centre) / shift * kWidthsInAShift, 2) / 2);
    return std::log(density);
  };
  double likelihood = 0;
  double best = -INFINITY;
  for (std::size_t place = 1; place + kShortestLevel <= values.size(); ++place) {
    likelihood += log_density(values[place - 1]) - log_density(values[place - 1] - shift);
    if (place >= kShortestLevel && likelihood > best) {
      best = likelihood;
      first = place;
    }
  }
  return first;
}

double chance_of_difference(Logs before, Logs after, std::vector<double> residuals) {
  const double from_spikes = before.size() < after.size()
                                 ? chance_from_spikes(before, after, residuals)
                                 : chance_from_spikes(after, before, residuals);
  for (const Logs values : {before, after}) {
    const double level = median_of(values);
    for (const double value : values) residuals.push_back(value - level);
  }
  return std::max(from_spikes, chance_from_noise(before, after, residuals));
}

}  // namespace bench::analysis
