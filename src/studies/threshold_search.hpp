#pragma once

#include <string>

#include "analysis/threshold.hpp"
#include "studies/head_to_head.hpp"

namespace bench::studies {

/// The parameter with this name, which may have hyphens. Throws `InputError` unless it is a number.
const Parameter& numeric_parameter(const Description& workload, const std::string& name);

/// Looks for each row's crossover within a range, as `--search size=16:8192` asks.
class ThresholdSearch {
 public:
  /// Throws `InputError` for bad text, and whatever planning the top of the range throws.
  ThresholdSearch(const Workload& workload, runner::Request request, const std::string& text);

  [[nodiscard]] const runner::Plan& top() const { return top_; }
  [[nodiscard]] const analysis::SweepAxis& over() const { return over_; }

  /// False if the user interrupts.
  bool run(HeadToHead& head_to_head, const Rivals& rivals) const;

 private:
  void read_range(const std::string& text);
  [[nodiscard]] runner::Request request_at(const Value& size) const;

  const Workload& workload_;
  runner::Request request_;
  analysis::SweepAxis over_;
  Value low_;
  Value high_;
  runner::Plan top_;
};

}  // namespace bench::studies
