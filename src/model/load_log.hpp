#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/counter_trace.hpp"
#include "model/health.hpp"
#include "model/vitals.hpp"

namespace bench {

/// What happens to a device under load. It takes the same memory however long that goes on.
class LoadLog {
 public:
  /// When it has this many intervals, it joins them in pairs.
  static constexpr std::size_t kMostIntervals = 128;

  /// The first reading marks the start of the load.
  void note(const CounterTrace::Reading& runs);

  /// A reading from before the load gives the counts of errors to start from.
  void note(const Vitals& vitals);

  /// They follow each other without gaps, and the last may be shorter than the rest.
  [[nodiscard]] std::vector<LoadInterval> intervals() const;

  /// The intervals of the log, or any others that follow each other, as one.
  [[nodiscard]] static LoadInterval joined(const std::vector<LoadInterval>& intervals);

  /// How many readings said whether the device was throttled, and how many gave each reason.
  std::int64_t throttle_readings = 0;
  std::map<std::string, std::int64_t> throttle_counts;

  std::optional<MemoryErrors> errors_before;
  std::optional<MemoryErrors> errors_now;
  std::optional<Remapping> remapping;  ///< The worst.

  /// The best that was seen, since an idle link slows down to save power.
  std::optional<PcieLink> link;
  std::optional<PcieLink> allowed_link;

 private:
  std::vector<LoadInterval> closed_;
  LoadInterval open_;
  double least_length_s_ = 0.5;
  std::optional<CounterTrace::Reading> last_;
};

}  // namespace bench
