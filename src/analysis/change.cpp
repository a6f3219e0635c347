#include "analysis/change.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/distributions.hpp"

namespace bench::analysis {
namespace {

// The family-wise error rate: the chance that noise alone makes any case count as slower.
constexpr double kFamilyErrorRate = 0.01;
constexpr double kEarlyStopErrorRate = 0.001;

// One round cannot show the noise between runs, so it is assumed: at least 1%, or 10% if there are
// too few samples to estimate it. Several rounds are taken to scatter by at least 0.2%.
constexpr double kLeastScatter = 0.01;
constexpr double kUnknownScatter = 0.1;
constexpr double kLeastScatterOfRounds = 0.002;
constexpr double kManyDegrees = 1e6;

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// The mean of the logarithms of a figure, and the variance of that mean.
struct LogFigure {
  double mean = 0;
  double variance = 0;
  double degrees_of_freedom = kManyDegrees;
  std::int64_t rounds = 1;
};

// The samples of one process share its bias, so having more of them does not lower this.
double scatter_of_one_round(const Statistics& stats) {
  constexpr double kQuartileInSigmas = 0.6745;
  const double own = stats.samples.size() < 3
                         ? kUnknownScatter
                         : summarise(stats.samples).spread().value_or(0) / kQuartileInSigmas;
  return std::max(own, kLeastScatter);
}

LogFigure log_figure(const Statistics& stats) {
  const std::vector<double> logs = logarithms(stats.round_medians());
  const double mean = mean_of(logs);
  if (logs.size() == 1) return {mean, std::pow(scatter_of_one_round(stats), 2)};
  const auto n = static_cast<double>(logs.size());
  double squares = 0;
  for (const double value : logs) squares += std::pow(value - mean, 2);
  const double variance = std::max(squares / (n - 1), std::pow(kLeastScatterOfRounds, 2));
  return {mean, variance / n, n - 1, std::ssize(logs)};
}

bool is_beyond(double ratio, double tolerance) { return std::abs(ratio - 1) > tolerance; }

bool is_within(const Change& change, double tolerance) {
  return change.ci95 && !is_beyond(change.ci95->low, tolerance) &&
         !is_beyond(change.ci95->high, tolerance);
}

bool is_significant(const Change& change, double tolerance, std::size_t cases, double error_rate) {
  return is_beyond(change.ratio, tolerance) &&
         change.p_value * static_cast<double>(cases) <= error_rate;
}

}  // namespace

std::vector<double> logarithms(std::vector<double> values) {
  for (double& value : values) value = std::log(std::max(value, 1e-30));
  return values;
}

Change independent_change(const Statistics& before, const Statistics& after) {
  const LogFigure first = log_figure(before);
  const LogFigure second = log_figure(after);
  const double difference = second.mean - first.mean;
  const bool one_measurement = before.median == after.median && before.samples == after.samples &&
                               before.rounds == after.rounds;
  const double variance = first.variance + second.variance;
  const double degrees_of_freedom =
      std::pow(variance, 2) / (std::pow(first.variance, 2) / first.degrees_of_freedom +
                               std::pow(second.variance, 2) / second.degrees_of_freedom);
  const std::int64_t degrees = std::max<std::int64_t>(1, std::llround(degrees_of_freedom - 0.49));
  const double half_width =
      one_measurement ? 0 : students_t_critical_95(degrees) * std::sqrt(variance);
  return {std::exp(first.mean),
          std::exp(second.mean),
          std::min(first.rounds, second.rounds),
          std::exp(difference),
          Interval{std::exp(difference - half_width), std::exp(difference + half_width)},
          students_t_survival(std::abs(difference) / std::sqrt(variance), degrees)};
}

Change paired_change(const std::vector<double>& before, const std::vector<double>& after) {
  const auto pairs = static_cast<std::int64_t>(std::min(before.size(), after.size()));
  std::vector<double> ratios(pairs);
  for (std::int64_t i = 0; i < pairs; ++i) ratios[i] = after[i] / std::max(before[i], 1e-30);
  std::sort(ratios.begin(), ratios.end());

  Change change;
  change.before = std::exp(mean_of(logarithms(before)));
  change.after = std::exp(mean_of(logarithms(after)));
  change.rounds = pairs;
  change.ratio = std::sqrt(ratios[(pairs - 1) / 2] * ratios[pairs / 2]);
  const auto against = std::count_if(ratios.begin(), ratios.end(), [&](double ratio) {
    return change.ratio > 1 ? ratio <= 1 : ratio >= 1;
  });
  change.p_value = binomial_cdf(against, pairs);
  for (std::int64_t outside = 0; binomial_cdf(outside, pairs) <= 0.025; ++outside)
    change.ci95 = {ratios[outside], ratios[pairs - 1 - outside]};
  return change;
}

Verdict judge(const Change& change, double tolerance, std::size_t cases) {
  if (is_significant(change, tolerance, cases, kFamilyErrorRate))
    return change.ratio > 1 ? Verdict::slower : Verdict::faster;
  return is_within(change, tolerance) ? Verdict::same : Verdict::inconclusive;
}

bool is_clear(const Change& change, double tolerance, std::size_t cases) {
  if (!change.ci95) return false;
  const bool low_is_beyond = is_beyond(change.ci95->low, tolerance);
  const bool high_is_beyond = is_beyond(change.ci95->high, tolerance);
  if (!low_is_beyond && !high_is_beyond) return true;
  return low_is_beyond && high_is_beyond &&
         is_significant(change, tolerance, cases, kEarlyStopErrorRate);
}

}  // namespace bench::analysis
