#pragma once

#include <functional>

#include "harness/check/accepted_outputs.hpp"
#include "harness/check/check_pace.hpp"
#include "harness/check/checker.hpp"
#include "harness/timing.hpp"

namespace bench::harness {

/// Sees that a kernel goes on giving the answer that it gave in its first cycle. Outputs that do
/// not match that are judged afresh. Each function throws `WrongAnswer` if it finds a fault.
class RunWatch {
 public:
  /// Compares the outputs, as they are now, with the reference.
  using Judge = std::function<Verdict()>;

  /// Must be made as soon as the first cycle from fresh arrays has returned. With `exact`, outputs
  /// that do not match are wrong however close they are.
  RunWatch(PreparedCase& prepared, Timing& timing, Cache cache, bool exact, Judge judge);

  /// Fails if the outputs have changed since this was made.
  void require_settled() const;

  /// Takes a timed sample as `Executor::run` does, and then checks the outputs that it leaves.
  Lap sample(const Pass& pass, std::int64_t runs);

  /// Makes and checks untimed cycles from fresh arrays: at least one, and then until a rare fault
  /// would have shown or `budget_s` is spent.
  void audit_for(double budget_s);

  /// Follows a burst of `runs` runs with a check, as often as keeps the device 99% busy. Returns
  /// how many runs it made for that.
  std::int64_t after_burst(std::int64_t runs);

  /// Takes the place of a burst, and checks every one of its runs. Returns how many it made. The
  /// kernel must not work in place.
  std::int64_t checked_burst();

  [[nodiscard]] std::int64_t runs_checked() const { return runs_checked_; }

 private:
  [[nodiscard]] bool is_sensitive(std::int64_t runs) const;
  void audit();
  void check_last_runs(std::int64_t runs);
  void check(AcceptedOutputs::Part part);

  PreparedCase& prepared_;
  Timing& timing_;
  Executor& executor_;
  Cache cache_;
  bool exact_;
  Judge judge_;
  std::int64_t cycle_;
  AcceptedOutputs accepted_;
  bool works_in_place_ = false;
  bool runs_stand_alone_ = true;  // After any run of the cycle, every output is complete.
  std::int64_t audits_ = 0;
  std::int64_t runs_checked_;
  std::int64_t runs_in_a_row_ = 0;  // The checked runs that no unchecked one came before.
  double last_run_s_ = 0;
  CheckPace burst_checks_;
};

}  // namespace bench::harness
