#pragma once

#include <functional>
#include <vector>

#include "harness/check/checker.hpp"
#include "harness/check/fingerprint.hpp"
#include "harness/executor.hpp"

namespace bench::harness {

/// Sees that a kernel on the CPU goes on giving the answer that it gave in its first cycle. Most
/// kernels repeat it to the bit, so a fingerprint serves. Outputs that differ are judged afresh.
/// Each function throws `WrongAnswer` if it finds a fault.
class RunWatch {
 public:
  /// Compares the outputs, as they are now, with the reference.
  using Judge = std::function<Verdict()>;

  /// Must be made as soon as the first cycle from fresh arrays has returned.
  RunWatch(PreparedCase& prepared, Executor& executor, Cache cache, Judge judge);

  /// Fails if the outputs have changed since this was made.
  void require_settled() const;

  /// Takes a timed sample as `Executor::run` does, and then checks its last run.
  Lap sample(const Pass& pass, std::int64_t runs);

  /// Makes and checks untimed cycles from fresh arrays: at least one, and then until a rare fault
  /// would have shown or `budget_s` is spent.
  void audit_for(double budget_s);

  /// Follows a burst of runs with a check, as often as keeps the device 99% busy. Returns how many
  /// runs it made for that.
  std::int64_t after_burst();

  [[nodiscard]] std::int64_t runs_checked() const { return runs_checked_; }

 private:
  [[nodiscard]] Fingerprint fingerprint(std::int64_t index) const;
  [[nodiscard]] std::vector<Fingerprint> cycle_fingerprints() const;
  [[nodiscard]] bool is_near_accepted() const;
  void audit();
  void check_last_run();
  void examine(const std::function<bool()>& is_unchanged);

  PreparedCase& prepared_;
  Executor& executor_;
  Cache cache_;
  Judge judge_;
  std::int64_t cycle_;
  std::vector<const Buffers::Buffer*> outputs_;
  bool works_in_place_ = false;
  bool runs_stand_alone_ = true;  // After any run of the cycle, every output is complete.
  std::vector<Fingerprint> accepted_;
  std::vector<Array> accepted_copies_;  // Made only for a kernel whose last bits vary.
  std::int64_t runs_checked_;
  std::int64_t runs_in_a_row_ = 0;  // The checked runs that no unchecked one came before.
  double last_run_s_ = 0;
  double next_burst_check_s_ = 0;
};

}  // namespace bench::harness
