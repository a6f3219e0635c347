#pragma once

#include <optional>
#include <string>

#include "runner/monitor.hpp"
#include "runner/runner.hpp"
#include "studies/trials.hpp"

namespace bench::studies {

struct FailedTrial {
  runner::Request trial;  ///< It has one device, implementation and thread count.
  std::string reason;
  bool timed_out = false;
};

struct SearchReport {
  std::int64_t passed = 0;   ///< A trial has a case for each device and implementation.
  std::int64_t skipped = 0;  ///< Cases that are impossible, or whose values have no answer.
  std::string skip_reason;   ///< The first such case's.
  std::optional<FailedTrial> failure;
};

/// Runs trials until one fails, and then makes that one as small as it can while it still fails.
class FaultSearch {
 public:
  /// The arguments must outlive this.
  FaultSearch(const Workload& workload, const Trials& trials, runner::Monitor& monitor)
      : workload_(workload), trials_(trials), monitor_(monitor) {}

  /// If the user interrupts it, the report says what was found until then. Throws `InputError` for
  /// a file that cannot be used, and `UnavailableError` for a missing device or library.
  SearchReport run(std::int64_t count);

 private:
  void attempt(const runner::Request& trial, std::int64_t trials_left, SearchReport& report);
  FailedTrial shrink(FailedTrial failure);

  const Workload& workload_;
  const Trials& trials_;
  runner::Monitor& monitor_;
  runner::Runner runner_;
};

}  // namespace bench::studies
