#pragma once

#include <functional>
#include <string>

#include "cli/progress.hpp"
#include "runner/recorder.hpp"
#include "runner/runner.hpp"

namespace bench::cli {

/// What every command that measures cases has in common: it shows progress, records each result,
/// reports faults, and turns them into the exit code.
class Session {
 public:
  explicit Session(runner::Recorder recorder);

  /// Runs `step`, and holds on to what it throws, so that the results still get out somewhere.
  void attempt(const std::function<void()>& step);

  /// Adds a round to the case at `place`. False if the user interrupts it. Throws `InputError` for
  /// a fault that would spoil the other cases too. With `ceilings`, the result gets its bound.
  bool measure(std::size_t place, const runner::Job& job, const std::string& name,
               const Ceilings* ceilings = nullptr);

  void note_unavailable() { unavailable_ = true; }
  void report_failure(const std::string& message);

  /// Ends the measuring, and saves what there is. False if that is nothing, because of a fault.
  bool finish(bool complete);

  /// Reports the fault that stopped the run, if any.
  [[nodiscard]] int exit_code(bool answer_is_no) const;

  runner::Recorder& recorder() { return recorder_; }
  runner::Runner& runner() { return runner_; }
  ProgressDisplay& progress() { return progress_; }

 private:
  runner::Recorder recorder_;
  runner::Runner runner_;
  ProgressDisplay progress_;
  std::string error_;  // The first fault of the user's or of their files.
  bool unavailable_ = false;
  bool failed_ = false;
};

}  // namespace bench::cli
