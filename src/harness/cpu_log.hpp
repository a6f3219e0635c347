#pragma once

#include <functional>
#include <optional>

#include "model/result.hpp"
#include "platform/cpu/placed_threads.hpp"

namespace bench::harness {

/// Looks after a case's threads between its samples, and never within one. It keeps them on their
/// CPUs, and finds out whether they had those to themselves.
class CpuLog {
 public:
  /// Does nothing if `read` is empty. `threads` is null if the case is on a GPU.
  CpuLog(std::function<platform::CpuTimes()> read, platform::PlacedThreads* threads);

  /// Takes the place of `begin_warm_up` and `begin_samples`, since the first run may turn out to be
  /// the only one.
  void begin_first_run();

  void begin_warm_up();

  /// To be called before each stretch of runs, in the warm-up too.
  void before_stretch(double now_s);

  // These enclose the runs whose times are reported. Only the last such pair counts.
  void begin_samples();
  void end_samples();

  /// Fills in the result's placement and its share of time without a CPU.
  void report(Result& result) const;

 private:
  std::function<platform::CpuTimes()> read_;
  platform::PlacedThreads* threads_;
  platform::CpuTimes start_;  // The clocks as the current stretch began.
  bool is_warming_up_ = false;
  std::optional<platform::CpuTimes> samples_;
};

}  // namespace bench::harness
