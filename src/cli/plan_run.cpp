#include "cli/plan_run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/case_labels.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "files/standard_output.hpp"
#include "process/interrupt.hpp"
#include "render/chart/results.hpp"
#include "runner/session.hpp"
#include "studies/ceilings.hpp"
#include "text/units.hpp"

namespace bench::cli {
namespace {

std::vector<std::size_t> unfinished(const runner::Plan& plan, const runner::Recorder& recorder) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < plan.jobs.size(); ++i) {
    if (!recorder.is_done(i, plan.jobs[i].method)) places.push_back(i);
  }
  return places;
}

std::size_t rounds_left(const runner::Plan& plan, const runner::Recorder& recorder) {
  std::size_t left = 0;
  for (const std::size_t place : unfinished(plan, recorder)) {
    const runner::Job& job = plan.jobs[place];
    if (job.is_possible()) left += job.method.rounds - recorder.rounds(place);
  }
  return left;
}

// Every case gets one round before any gets another. That spreads its rounds over the whole run, so
// that one slow spell of the machine cannot affect them all.
void measure_rounds(const runner::Plan& plan, runner::Session& session,
                    const render::Format& format) {
  const analysis::SuiteLabels labels(plan.specs());
  const runner::Recorder& recorder = session.recorder();
  const auto print_if_done = [&](std::size_t place) {
    if (format.each_result == nullptr || !recorder.is_done(place, plan.jobs[place].method)) return;
    session.monitor().clear();
    format.each_result(*recorder.find(place), standard_output());
  };
  for (std::size_t place = 0; place < plan.jobs.size(); ++place) print_if_done(place);
  studies::CeilingCache ceilings(session, plan.sysfs_root);
  for (const std::size_t place : unfinished(plan, recorder)) ceilings.measure_for(plan.jobs[place]);
  while (!unfinished(plan, recorder).empty()) {
    session.runner().replace_worker();
    session.monitor().expect(rounds_left(plan, recorder));
    for (const std::size_t place : unfinished(plan, recorder)) {
      if (standard_output_is_closed()) return;
      const runner::Job& job = plan.jobs[place];
      if (!session.measure(place, job, labels.name(job.planned.spec), ceilings.find(job))) return;
      print_if_done(place);
    }
  }
}

bool report_missed_deadlines(const std::vector<Result>& results) {
  const analysis::SuiteLabels labels(analysis::specs_of(results));
  bool late = false;
  for (const Result& result : results) {
    if (result.meets_deadline().value_or(true)) continue;
    late = true;
    report_note(fmt::format("{}: missed the deadline of {}: p99 is {}", labels.name(result.spec),
                            format_duration(result.deadline->limit_s),
                            format_duration(*result.timings->time_s.p99)));
  }
  return late;
}

// Whether energy was asked for, but no sensor gave a reading.
bool read_no_energy(const std::vector<Result>& results) {
  bool asked = false;
  for (const Result& result : results) {
    if (result.energy && !result.energy->scope().empty()) return false;
    asked = asked || result.energy;
  }
  return asked;
}

}  // namespace

int run_plan(const runner::Plan& plan, const Workloads& workloads, runner::Recorder recorder,
             const render::Format& format, const std::optional<PlotFile>& plot) {
  plan.require_energy_sensor();
  report_input_arrays(plan);
  ProgressDisplay progress;
  runner::Session session(std::move(recorder), progress);
  session.attempt([&] { measure_rounds(plan, session, format); });
  const std::size_t left = unfinished(plan, session.recorder()).size();
  const bool complete = left == 0 && session.recorder().may_complete();
  const ResultFile file{"", complete, session.recorder().context(), session.recorder().results()};
  const std::vector<Result>& results = file.results;
  if (session.finish(complete)) {
    session.attempt([&] {
      const render::ResultList list{file, workloads};
      format.each_result != nullptr ? report_summaries(list) : print_results(list, format);
    });
    session.attempt([&] {
      if (plot) plot->draw(render::result_figures(analysis::make_report({file}, workloads, {})));
    });
  }
  report_warnings(results);
  if (read_no_energy(results)) session.note_unavailable();
  const int code = session.exit_code(report_missed_deadlines(results));
  if (process::interrupted()) {
    report_note(
        fmt::format("interrupted after {} of {} cases", plan.jobs.size() - left, plan.jobs.size()));
  }
  return code == kDone && left > 0 && standard_output_is_closed() ? kReaderHasGone : code;
}

int list_plan(const runner::Plan& plan, const RunContext& context, const render::Format& format) {
  std::vector<Result> results;
  results.reserve(plan.jobs.size());
  for (const runner::Job& job : plan.jobs) {
    if (const auto& source = job.planned.spec.impl.source; source && !source->fault.empty())
      throw InputError(source->fault);
    results.push_back(job.planned);
    if (job.is_possible()) results.back().skip(SkipCause::dry_run, "dry run");
  }
  report_input_arrays(plan);
  print_results({{"", false, context, std::move(results)}, {}}, format);
  return kDone;
}

}  // namespace bench::cli
