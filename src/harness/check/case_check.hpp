#pragma once

#include <optional>
#include <vector>

#include "harness/check/run_watch.hpp"
#include "harness/run_outputs.hpp"
#include "harness/timing.hpp"

namespace bench::harness {

/// Makes all the checks of one case, and adds them to its result. Each function throws
/// `WrongAnswer` if it finds a fault. Under `--no-verify` they check nothing.
class CaseCheck {
 public:
  /// Told the outputs of a cycle on the timed inputs, right or wrong. It may be empty.
  using OutputsSink = std::function<void(const Outputs& outputs)>;

  /// The arguments must outlive this.
  CaseCheck(const Workload& workload, const Method& method, Arrays& inputs, PreparedCase& prepared,
            const OutputsSink& sink, Result& result);

  /// Must follow the first run at once. It completes that cycle and checks it, so that later runs
  /// can be compared with it.
  void before_timing(Timing& timing);

  /// These stand in for `Executor::run` and `Timing::burst`, and check what they have run.
  Lap sample(const Pass& pass, std::int64_t runs);
  std::int64_t burst();

  /// The remaining checks. Further runs on the timed inputs get `spare_s`.
  void after_timing(double spare_s);

  /// After `after_timing`: whether outside code gave one answer for all the inputs that were tried.
  /// A cached answer would then have passed.
  [[nodiscard]] bool saw_one_answer() const {
    return watch_ && task_.is_outside && !has_other_answer_;
  }

  /// About how long the runs of `after_timing` take, besides `spare_s`.
  [[nodiscard]] double expected_s() const;

 private:
  [[nodiscard]] bool needs_outputs() const;
  Outputs fetch_with_metrics();
  Outputs hand_over_outputs();
  Verdict judge_timed_inputs(const Outputs& outputs);
  Verdict try_probe(Probe& probe, bool given_inputs);
  void try_new_values(const std::vector<Probe>& tried);
  void accept(const Verdict& verdict);

  const Workload& workload_;
  const Method& method_;
  Arrays& inputs_;
  PreparedCase& prepared_;
  const OutputsSink& sink_;
  Result& result_;
  Case task_;
  RunOutputs outputs_;
  std::vector<Probe> probes_;
  bool has_other_answer_ = false;
  Timing* timing_ = nullptr;
  std::optional<RunWatch> watch_;
};

}  // namespace bench::harness
