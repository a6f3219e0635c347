#include "harness/check/case_check.hpp"

#include <algorithm>
#include <stdexcept>

#include "harness/check/answer.hpp"
#include "harness/check/memory_watch.hpp"
#include "harness/check/other_inputs.hpp"
#include "harness/check/wrong_answer.hpp"

namespace bench::harness {
namespace {

// Exchanges contents rather than arrays, because a CPU kernel points into the inputs.
void exchange_contents(Array& array, Array& replacement, const std::string& name,
                       Buffers& buffers) {
  const std::span<std::byte> bytes = array.bytes();
  if (bytes.size() != replacement.bytes().size())
    throw std::logic_error("a probe's " + name + " has the wrong size");
  constexpr std::size_t kChunkBytes = 1 << 20;
#pragma omp parallel for if (bytes.size() > kChunkBytes)
  for (std::size_t at = 0; at < bytes.size(); at += kChunkBytes) {
    const std::size_t end = std::min(at + kChunkBytes, bytes.size());
    std::swap_ranges(bytes.data() + at, bytes.data() + end, replacement.bytes().data() + at);
  }
  buffers.note_change(array);
}

void exchange_inputs(Arrays& inputs, Buffers& buffers, Probe& probe) {
  for (auto& [name, replacement] : probe.inputs)
    exchange_contents(named(inputs, name, "input"), replacement, name, buffers);
  for (std::size_t i = 0; i < probe.stored.size(); ++i)
    exchange_contents(buffers.adopted(i), probe.stored[i], "stored array", buffers);
}

}  // namespace

CaseCheck::CaseCheck(const Workload& workload, const Method& method, Arrays& inputs,
                     PreparedCase& prepared, const OutputsSink& sink, Result& result)
    : workload_(workload),
      method_(method),
      inputs_(inputs),
      prepared_(prepared),
      sink_(sink),
      result_(result),
      task_(result.spec.task()),
      outputs_(workload, task_, prepared, inputs) {
  if (method.verify) probes_ = workload.probes(task_);
}

void CaseCheck::before_timing(Timing& timing) {
  timing_ = &timing;
  if (!method_.verify) return;
  timing.executor().run_on(Timer::host, prepared_.problem().cycle - 1, 1);
  watch_.emplace(prepared_, timing, result_.spec.settings.cache, method_.repeats_exactly,
                 [this] { return judge_timed_inputs(fetch_with_metrics()); });
  require_intact(prepared_);
  const Verdict verdict = judge_timed_inputs(hand_over_outputs());
  watch_->require_settled();
  if (verdict.lacks_answer && method_.distribution != Distribution::generated)
    throw ImpossibleCase("the workload has no answer for these values: " + verdict.reason);
  accept(verdict);
}

Lap CaseCheck::sample(const Pass& pass, std::int64_t runs) {
  return watch_ ? watch_->sample(pass, runs) : timing_->executor().run(pass, runs);
}

std::int64_t CaseCheck::burst() {
  if (watch_ && method_.repeats_exactly) return watch_->checked_burst();
  const std::int64_t runs = timing_->burst();
  return runs + (watch_ ? watch_->after_burst(runs) : 0);
}

void CaseCheck::after_timing(double spare_s) {
  if (!watch_) {
    if (!needs_outputs()) return;
    if (!timing_->outputs_are_fresh()) timing_->run_afresh();
    hand_over_outputs();
    return;
  }
  if (!timing_->outputs_are_fresh()) watch_->audit_for(spare_s);
  result_.runs_checked = watch_->runs_checked();
  require_intact(prepared_);
  // Outside code does its set-up again when a probe changes a constant. New values come before
  // that, so that an answer which was worked out in the set-up is still there to be found.
  if (task_.is_outside) try_new_values({});
  for (Probe& probe : probes_) accept(try_probe(probe, false));
  if (!task_.is_outside) try_new_values(probes_);
}

void CaseCheck::try_new_values(const std::vector<Probe>& tried) {
  if (std::optional<Probe> probe = new_values(workload_, result_.spec, inputs_, tried)) {
    // Halving a file's values may take them out of their function's domain.
    const Verdict verdict = try_probe(*probe, result_.spec.settings.input.has_value());
    if (!verdict.lacks_answer) accept(verdict);
  }
}

double CaseCheck::expected_s() const {
  const bool runs_again = needs_outputs() && !timing_->outputs_are_fresh();
  const std::size_t other_inputs = std::max<std::size_t>(probes_.size(), method_.verify ? 1 : 0);
  return static_cast<double>(other_inputs + (runs_again ? 1 : 0)) * timing_->cycle_s();
}

bool CaseCheck::needs_outputs() const { return method_.verify || sink_ || outputs_.derives(); }

Outputs CaseCheck::fetch_with_metrics() {
  Outputs outputs = outputs_.fetch();
  for (const auto& [name, metric] : outputs_.metrics()) result_.metrics[name] = metric;
  return outputs;
}

// Gives the outputs on the timed inputs, and what is derived from them, to those who want them.
Outputs CaseCheck::hand_over_outputs() {
  Outputs outputs = fetch_with_metrics();
  if (sink_) sink_(outputs);
  return outputs;
}

Verdict CaseCheck::judge_timed_inputs(const Outputs& outputs) {
  const bool given = result_.spec.settings.input || method_.distribution != Distribution::generated;
  return judge_answer(workload_, task_, inputs_, outputs,
                      {"timed inputs", prepared_.problem().tolerance, given});
}

// The outputs keep the last answer and are not poisoned. That exposes a kernel which works only
// when it finds poison.
Verdict CaseCheck::try_probe(Probe& probe, bool given_inputs) {
  exchange_inputs(inputs_, prepared_.buffers(), probe);
  const auto fingerprint = [&] {
    return task_.is_outside ? prepared_.buffers().output_fingerprint() : 0;
  };
  const platform::Fingerprint before = fingerprint();
  timing_->run_afresh(OldOutputs::kept);
  has_other_answer_ = has_other_answer_ || fingerprint() != before;
  require_intact(prepared_);
  Verdict verdict = judge_answer(workload_, task_, inputs_, outputs_.fetch(),
                                 {probe.name, probe.tolerance, given_inputs});
  exchange_inputs(inputs_, prepared_.buffers(), probe);
  return verdict;
}

void CaseCheck::accept(const Verdict& verdict) {
  if (!verdict.check.passed) {
    const std::string where =
        result_.checks.empty() ? "" : " in the " + verdict.check.name + " check";
    throw WrongAnswer(verdict.check, "wrong answer" + where + ": " + verdict.reason);
  }
  result_.checks.push_back(verdict.check);
  result_.runs_checked = result_.runs_checked.value_or(0) + prepared_.problem().cycle;
}

}  // namespace bench::harness
