#pragma once

#include <optional>
#include <string>

#include "runner/protocol.hpp"

namespace bench::cli {

/// Shows how far a run has got once it has lasted a while: as a bar on a terminal, and otherwise as
/// a line now and then.
class ProgressDisplay {
 public:
  ProgressDisplay(std::size_t cases, double max_time_s);
  ~ProgressDisplay() { clear(); }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  void begin_case(std::string name);
  void update(const runner::Progress* news);

  /// Makes way for other output.
  void clear();

 private:
  [[nodiscard]] std::optional<double> left_s(double now_s) const;
  [[nodiscard]] std::string line(double now_s) const;

  std::size_t cases_;
  double max_time_s_;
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
