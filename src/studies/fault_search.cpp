#include "studies/fault_search.hpp"

#include "analysis/case_labels.hpp"
#include "process/interrupt.hpp"
#include "runner/plan.hpp"

namespace bench::studies {
namespace {

constexpr int kMostShrinkingTrials = 500;

runner::Request narrowed_to(const CaseSpec& spec, runner::Request trial) {
  trial.devices = {spec.device.id};
  trial.impls = {spec.impl};
  trial.threads.clear();
  if (spec.settings.threads) trial.threads = {*spec.settings.threads};
  return trial;
}

}  // namespace

SearchReport FaultSearch::run(std::int64_t count) {
  SearchReport report;
  for (std::int64_t i = 0; i < count && !report.failure && !process::interrupted(); ++i)
    attempt(trials_.draw(i), count - i, report);
  // Each smaller case that hangs would take as long as the first.
  if (report.failure && !report.failure->timed_out) report.failure = shrink(*report.failure);
  monitor_.clear();
  return report;
}

void FaultSearch::attempt(const runner::Request& trial, std::int64_t trials_left,
                          SearchReport& report) {
  const runner::Plan plan = runner::make_partial_plan(workload_, trial);
  monitor_.expect(trials_left * plan.jobs.size());
  const analysis::CaseLabels labels(plan.specs());
  for (const runner::Job& job : plan.jobs) {
    monitor_.begin_case(labels.name(job.planned.spec), job.method.stopping.max_time_s);
    const auto outcome =
        runner_.run(job, [&](const runner::Progress* news) { monitor_.update(news); });
    if (!outcome) return;
    const Result& result = outcome->result;
    if (outcome->fault == runner::Fault::unavailable) throw UnavailableError(result.reason);
    if (outcome->fault == runner::Fault::bad_source) throw InputError(result.reason);
    // A workload may refuse values that it did not generate, such as a channel with zeros.
    const bool is_refused = outcome->fault == runner::Fault::bad_input;
    if (is_refused && trial.method.distribution == Distribution::generated)
      throw InputError(result.reason);
    if (result.status == Status::ok) {
      ++report.passed;
    } else if (result.status == Status::skipped || is_refused) {
      if (report.skipped++ == 0) report.skip_reason = result.reason;
    } else {
      report.failure = {narrowed_to(result.spec, trial), result.reason,
                        outcome->fault == runner::Fault::timed_out};
      runner_.replace_worker();  // A wrong kernel may have written anywhere.
      return;
    }
  }
}

FailedTrial FaultSearch::shrink(FailedTrial failure) {
  int tries = 0;
  const auto shrinks = [&](const Parameter& size) {
    for (const runner::Request& trial : Trials::smaller(failure.trial, size)) {
      if (++tries > kMostShrinkingTrials || process::interrupted()) break;
      SearchReport report;
      try {
        attempt(trial, 1, report);
      } catch (const InputError&) {
        continue;  // The workload refuses this size, which is no fault.
      }
      if (!report.failure) continue;
      failure = *report.failure;
      return true;
    }
    return false;
  };
  for (bool has_shrunk = true; has_shrunk && !failure.timed_out;) {
    has_shrunk = false;
    for (const Parameter& size : trials_.sizes()) has_shrunk = shrinks(size) || has_shrunk;
  }
  return failure;
}

}  // namespace bench::studies
