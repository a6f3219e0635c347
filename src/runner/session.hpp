#pragma once

#include <functional>
#include <string>

#include "runner/monitor.hpp"
#include "runner/recorder.hpp"
#include "runner/runner.hpp"

namespace bench::runner {

/// What every command that measures cases has in common: it shows progress, records each result,
/// reports faults, and turns them into the exit code.
class Session {
 public:
  /// `monitor` must outlive it.
  Session(Recorder recorder, Monitor& monitor);

  /// Runs `step`. If it throws, the fault is noted for the exit code and the command goes on, so
  /// that the results so far are still saved and printed.
  void attempt(const std::function<void()>& step);

  /// Measures one round of the case at `index` in the plan. Returns false if the user interrupts.
  /// Throws `InputError` for a fault that would spoil the other cases too. With `ceilings`, the
  /// result gets its bound.
  bool measure(std::size_t index, const Job& job, const std::string& name,
               const Ceilings* ceilings = nullptr);

  void note_unavailable() { unavailable_ = true; }
  void report_failure(const std::string& message);

  /// Ends the measuring, and saves what there is. Returns false if a fault left nothing to save.
  bool finish(bool complete);

  /// Reports the fault that stopped the run, if any.
  [[nodiscard]] int exit_code(bool answer_is_no) const;

  Recorder& recorder() { return recorder_; }
  Runner& runner() { return runner_; }
  Monitor& monitor() { return monitor_; }

 private:
  Recorder recorder_;
  Runner runner_;
  Monitor& monitor_;
  std::string error_;  // The first fault of the user's or of their files.
  bool has_bad_source_ = false;
  bool unavailable_ = false;
  bool failed_ = false;
};

}  // namespace bench::runner
