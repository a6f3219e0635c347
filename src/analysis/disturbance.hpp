// Tells a device that is slow from one whose whole run was disturbed.
#pragma once

#include <vector>

#include "stats/statistics.hpp"

namespace bench::analysis {

/// On shared hosts a neighbour can slow every round of a run. Its load comes and goes, however, so
/// the run's fastest times do not repeat as closely as those of a device that is simply slow.
class Disturbances {
 public:
  /// The times of one case on all the devices of one model. There must be some.
  explicit Disturbances(const std::vector<const Statistics*>& peers);

  /// Whether the other devices also had rounds as slow as `best_s`, and this one's fastest times
  /// scatter far more than theirs. It must be one of the peers.
  [[nodiscard]] bool could_explain(const Statistics& time_s, double best_s) const;

 private:
  std::vector<double> rounds_s_;  // Of all the peers, sorted.
  double typical_gap_ = 0;
};

}  // namespace bench::analysis
