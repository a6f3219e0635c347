#include "model/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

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

// Student's interval, which is wider than the range of so few samples.
Interval interval_from_few(const Statistics& stats) {
  constexpr std::array kStudent95{12.706, 4.303, 3.182, 2.776};
  const double reach = kStudent95.at(static_cast<std::size_t>(stats.count - 2)) * *stats.std /
                       std::sqrt(static_cast<double>(stats.count));
  return {std::clamp(stats.median - reach, 0.0, stats.min),
          std::max(stats.median + reach, stats.max)};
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
  const std::size_t stored = std::min(n, kMaxStoredSamples);
  for (std::size_t i = 0; i < stored; ++i) stats.samples.push_back(samples[i * n / stored]);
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
