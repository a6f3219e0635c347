// The figures that lie far from the median, by the median absolute deviation, are set aside, so
// that several outliers cannot hide each other. The others give the noise, against which each
// figure is judged by Student's test. This works on logarithms.
#include "analysis/outliers.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/change.hpp"
#include "analysis/levels.hpp"
#include "stats/distributions.hpp"

namespace bench::analysis {
namespace {

// The chance that normal noise alone makes any figure an outlier on the slow side.
constexpr double kFalseAlarmRate = 0.01;

// How far out a figure must lie to be set aside. Among a few figures the median absolute deviation
// is often far too small, and setting good ones aside would hide the noise.
double set_aside_in_sigmas(std::size_t count) { return 3 + 20 / static_cast<double>(count); }

// A few figures say little about the noise, so two more are assumed, which scatter by 1%.
constexpr std::int64_t kAssumedFigures = 2;
constexpr double kAssumedScatter = 0.01;

}  // namespace

Deviations find_deviations(const std::vector<double>& figures, double tolerance,
                           std::size_t tests) {
  constexpr double kMedianDistanceInSigmas = 0.6745;
  const std::vector<double> logs = logarithms(figures);
  const double middle = median_of(logs);
  std::vector<double> distances(logs.size());
  std::ranges::transform(logs, distances.begin(),
                         [&](double log) { return std::abs(log - middle); });

  const double least_distance = std::log1p(tolerance);
  const double reach =
      std::max(set_aside_in_sigmas(logs.size()) * median_of(distances) / kMedianDistanceInSigmas,
               least_distance);
  double squares = 0;
  std::int64_t kept = 0;
  for (const double distance : distances) {
    if (distance > reach) continue;
    squares += distance * distance;
    ++kept;
  }
  const std::int64_t degrees = kept - 1 + kAssumedFigures;
  const double variance = (squares + kAssumedFigures * kAssumedScatter * kAssumedScatter) /
                          static_cast<double>(degrees);
  // The median has an error too, whose variance is π/2 times that of a mean.
  const double error = std::sqrt(variance * (1 + std::numbers::pi / 2 / static_cast<double>(kept)));

  Deviations found{std::exp(middle), std::sqrt(squares / std::max<double>(kept - 1, 1)), {}};
  for (std::size_t i = 0; i < logs.size(); ++i) {
    const double chance = students_t_survival(distances[i] / error, degrees);
    found.each.push_back({std::exp(logs[i] - middle), distances[i] > least_distance,
                          chance * static_cast<double>(tests) <= kFalseAlarmRate});
  }
  return found;
}

}  // namespace bench::analysis
