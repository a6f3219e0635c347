#pragma once

#include <optional>
#include <string>

#include "runner/monitor.hpp"

namespace bench::cli {

/// Shows how far a run has got once it has lasted a while: as a bar on a terminal, and otherwise as
/// a line now and then.
class ProgressDisplay final : public runner::Monitor {
 public:
  ProgressDisplay();
  ~ProgressDisplay() override { clear(); }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  /// For a run that goes on until a time, and not for a number of cases.
  void end_in(double left_s);

  void expect(std::size_t cases) override { cases_ = begun_ + cases; }
  void begin_case(std::string name, double max_time_s) override;
  void update(const runner::Progress* news) override;
  void clear() override;
  void warn(const std::string& message) override;
  void report_error(const std::string& message) override;

 private:
  [[nodiscard]] double usual_s() const;
  [[nodiscard]] bool is_overdue(double now_s) const;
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
