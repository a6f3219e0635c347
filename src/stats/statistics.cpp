#include "stats/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/distributions.hpp"

namespace bench {
namespace {

// With fewer samples, even their whole range holds the median less than 95% of the time.
constexpr std::size_t kFewestForRanks = 6;
constexpr std::size_t kFewestForP99 = 100;
constexpr double kSmallestDrift = 0.03;

double quantile(const std::vector<double>& sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], position - static_cast<double>(below));
}

// The number of samples below the median is binomial whatever their distribution, so two ranks
// bracket it. This is the normal approximation, with a continuity correction.
Interval interval_from_ranks(const std::vector<double>& sorted) {
  const auto n = static_cast<double>(sorted.size());
  const double rank = std::floor((n + 1 - 1.96 * std::sqrt(n)) / 2);
  const auto outside = static_cast<std::size_t>(std::max(rank, 1.0)) - 1;
  return {sorted[outside], sorted[sorted.size() - 1 - outside]};
}

double students_t_half_width(const Statistics& stats) {
  return students_t_critical_95(stats.count - 1) * *stats.std /
         std::sqrt(static_cast<double>(stats.count));
}

// Student's interval, which is wider than the range of so few samples.
Interval interval_from_few(const Statistics& stats) {
  const double half_width = students_t_half_width(stats);
  return {std::clamp(stats.median - half_width, 0.0, stats.min),
          std::max(stats.median + half_width, stats.max)};
}

// The same for logarithms, so that one slow round cannot stretch the interval down to zero.
std::optional<Interval> interval_of_ratios(const Statistics& stats) {
  if (stats.count < 2 || stats.min <= 0) return stats.ci95;
  std::vector<double> logs = stats.samples;
  for (double& value : logs) value = std::log(value / stats.min);
  const double factor = std::exp(students_t_half_width(summarise(logs)));
  return Interval{std::min(stats.median / factor, stats.min),
                  std::max(stats.median * factor, stats.max)};
}

}  // namespace

std::optional<double> Statistics::relative_error() const {
  if (!ci95 || median <= 0) return std::nullopt;
  return std::max(ci95->high - median, median - ci95->low) / median;
}

std::optional<double> Statistics::spread() const {
  if (count < 2 || median <= 0) return std::nullopt;
  return (p75 - p25) / 2 / median;
}

Statistics summarise(std::span<const double> samples, std::int64_t runs_per_sample) {
  std::vector<double> sorted(samples.begin(), samples.end());
  std::sort(sorted.begin(), sorted.end());
  const std::size_t n = sorted.size();

  Statistics stats;
  stats.count = static_cast<std::int64_t>(n);
  stats.runs_per_sample = runs_per_sample;
  stats.min = sorted.front();
  stats.max = sorted.back();
  stats.p25 = quantile(sorted, 0.25);
  stats.median = quantile(sorted, 0.5);
  stats.p75 = quantile(sorted, 0.75);
  stats.mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / static_cast<double>(n);
  if (n >= kFewestForP99 && runs_per_sample == 1) stats.p99 = quantile(sorted, 0.99);
  if (n > 1) {
    double squares = 0;
    for (const double sample : sorted) squares += (sample - stats.mean) * (sample - stats.mean);
    stats.std = std::sqrt(squares / static_cast<double>(n - 1));
    stats.ci95 = n >= kFewestForRanks ? interval_from_ranks(sorted) : interval_from_few(stats);
  }
  stats.samples = thin(std::vector(samples.begin(), samples.end()));
  return stats;
}

Statistics pool(const std::vector<const Statistics*>& parts) {
  std::vector<double> samples;
  std::vector<double> medians;
  for (const Statistics* part : parts) {
    samples.insert(samples.end(), part->samples.begin(), part->samples.end());
    for (const double median : part->round_medians()) medians.push_back(median);
  }
  Statistics stats = summarise(samples);
  stats.count = 0;
  double total = 0;
  for (const Statistics* part : parts) {
    stats.count += part->count;
    total += part->mean * static_cast<double>(part->count);
    stats.min = std::min(stats.min, part->min);
    stats.max = std::max(stats.max, part->max);
    stats.runs_per_sample = std::max(stats.runs_per_sample, part->runs_per_sample);
  }
  stats.mean = total / static_cast<double>(stats.count);
  if (stats.runs_per_sample > 1) stats.p99.reset();
  const Statistics between = summarise(medians);
  stats.median = between.median;
  stats.ci95 = medians.size() < kFewestForRanks ? interval_of_ratios(between) : between.ci95;
  stats.rounds = std::move(medians);
  return stats;
}

std::optional<double> drift(std::span<const double> samples) {
  const std::size_t third = samples.size() / 3;
  if (third < kFewestForRanks) return std::nullopt;
  const Statistics first = summarise(samples.first(third));
  const Statistics last = summarise(samples.last(third));
  if (first.median <= 0 || first.ci95->overlaps(*last.ci95)) return std::nullopt;
  const double change = last.median / first.median - 1;
  return std::abs(change) > kSmallestDrift ? std::optional(change) : std::nullopt;
}

}  // namespace bench
