#pragma once

#include <optional>
#include <string>

#include "runner/protocol.hpp"

namespace bench::cli {

/// Shows how far a run has got once it has lasted a while: as a bar on a terminal, and otherwise as
/// a line now and then.
class ProgressDisplay {
 public:
  ProgressDisplay();
  ~ProgressDisplay() { clear(); }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  /// How many cases are still to begin, as far as is known.
  void expect(std::size_t cases) { cases_ = begun_ + cases; }

  /// For a run that goes on until a time, and not for a number of cases.
  void end_in(double left_s);

  void begin_case(std::string name, double max_time_s);
  void update(const runner::Progress* news);

  /// Makes way for other output.
  void clear();

 private:
  [[nodiscard]] std::optional<double> left_s(double now_s) const;
  [[nodiscard]] std::string line(double now_s) const;

  std::size_t cases_ = 0;
  std::optional<double> end_s_;
  double max_time_s_ = 0;
  bool terminal_;
  double start_s_;
  double next_shown_s_;
  bool bar_showing_ = false;

  std::size_t begun_ = 0;
  std::string name_;
  std::string phase_;
  double case_start_s_ = 0;
  std::optional<double> case_end_s_;
};

}  // namespace bench::cli
