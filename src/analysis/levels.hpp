// The statistics that tell two stretches of a series apart. All values are logarithms.
#pragma once

#include <span>
#include <vector>

namespace bench::analysis {

using Logs = std::span<const double>;

double median_of(Logs values);

/// How far `after` lies above `before`: the median of the differences between their values, which
/// is the Hodges-Lehmann estimate. Unlike the difference of their medians, it holds still on a
/// machine that switches between two speeds.
double shift_between(Logs before, Logs after);

/// Where a stretch is best cut in two.
struct Split {
  std::size_t first = 0;  ///< The index of the first value after the cut.
  double score = 0;

  /// The largest log-likelihood ratio, over all thresholds, for the two sides' having different
  /// shares of their values below the threshold. It assumes nothing about the noise.
  double rank_evidence = 0;
};

/// `values` must number at least twice `shortest`, the fewest that a side may have.
Split best_split(Logs values, std::size_t shortest);

/// Where the step that is near `first` most likely lies, if the noise has the same shape on both of
/// its sides. Ranks find a step, but cannot tell a run at the edge of one level from one at the
/// other. The step must not be of size zero.
std::size_t likeliest_place(Logs values, std::size_t first);

/// The chance that noise would set two stretches this far apart, by Student's test with spikes
/// clipped, or that spikes would fall together as they have, whichever is greater. It can find what
/// is too short for ranks to show. `residuals` are the rest of the series, less its levels.
double chance_of_difference(Logs before, Logs after, std::vector<double> residuals);

}  // namespace bench::analysis
