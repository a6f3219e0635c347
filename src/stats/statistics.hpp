#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "json/fields.hpp"

namespace bench {

inline constexpr std::size_t kMaxStoredSamples = 1000;

struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool overlaps(const Interval& other) const {
    return low <= other.high && other.low <= high;
  }
};

/// A summary of the seconds that one run takes. What the samples cannot tell is empty.
struct Statistics {
  double median = 0;
  double mean = 0;
  std::optional<double> std;
  double min = 0;
  double max = 0;
  double p25 = 0;
  double p75 = 0;
  std::optional<double> p99;     ///< Needs 100 unbatched samples: a batch averages the tail away.
  std::optional<Interval> ci95;  ///< Of the median.
  std::int64_t count = 0;
  std::int64_t runs_per_sample = 1;
  std::vector<double> samples;  ///< In time order, evenly thinned to `kMaxStoredSamples`.
  std::vector<double> rounds;   ///< The median of each round, if there were several.

  /// `rounds`, or the median of the only one.
  [[nodiscard]] std::vector<double> round_medians() const {
    return rounds.empty() ? std::vector{median} : rounds;
  }

  /// How far the interval reaches from the median, as a share of it.
  [[nodiscard]] std::optional<double> relative_error() const;

  /// Half the interquartile range, as a share of the median.
  [[nodiscard]] std::optional<double> spread() const;

  void list_fields(auto& field) {
    field("median", median, kRequired);
    field("mean", mean);
    field("std", std);
    field("min", min);
    field("max", max);
    field("p25", p25);
    field("p75", p75);
    field("p99", p99);
    field("ci95", ci95);
    field("count", count);
    field("runs_per_sample", runs_per_sample);
    field("samples", samples);
    field("rounds", rounds, kOmitIfEmpty);
  }
};

/// `samples` must not be empty.
Statistics summarise(std::span<const double> samples, std::int64_t runs_per_sample = 1);

/// One summary of several rounds. Samples within a round share their disturbances, so the median
/// and its interval are those of the rounds' medians. A part may itself be pooled.
Statistics pool(const std::vector<const Statistics*>& parts);

/// At most `kMaxStoredSamples` of `values`, evenly spaced.
template <class T>
std::vector<T> thin(const std::vector<T>& values) {
  std::vector<T> kept(std::min(values.size(), kMaxStoredSamples));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = values[i * values.size() / kept.size()];
  return kept;
}

/// By what share the last third of `samples` is slower than the first, if that is beyond chance
/// and large enough to matter.
std::optional<double> drift(std::span<const double> samples);

}  // namespace bench
