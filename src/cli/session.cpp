#include "cli/session.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "analysis/speedup.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/progress.hpp"
#include "io/result_csv.hpp"
#include "io/result_table.hpp"
#include "runner/interrupt.hpp"
#include "runner/runner.hpp"

namespace bench::cli {
namespace {

io::CaseLabels labels_for(const runner::Plan& plan) {
  std::vector<const CaseSpec*> specs;
  specs.reserve(plan.cases.size());
  for (const Result& planned : plan.cases) specs.push_back(&planned.spec);
  return io::CaseLabels(specs);
}

}  // namespace

Session::Session(const runner::Plan& plan, const Workload& workload, runner::Recorder recorder,
                 io::Format format)
    : plan_(plan),
      workload_(workload),
      recorder_(std::move(recorder)),
      format_(format),
      labels_(labels_for(plan)) {}

int Session::run() {
  // Each step is tried even if an earlier one failed, so that the results get out somewhere.
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const InputError& error) {
      if (error_.empty()) error_ = error.what();
    } catch (const std::exception& error) {
      report_error(error.what());
      failed_ = true;
    }
  };
  runner::catch_interrupts();
  attempt([&] { measure_cases(); });
  const std::vector<Result>& results = recorder_.results();
  const bool complete = results.size() == plan_.cases.size();
  if (!results.empty() || runner::interrupted()) {
    attempt([&] { recorder_.finish(complete); });
    attempt([&] { print_results(complete, false); });
  }
  report_warnings(results, labels_);
  for (const Result& result : results) {
    if (result.meets_deadline().value_or(true)) continue;
    late_ = true;
    report_note(fmt::format("{}: missed the deadline of {}: p99 is {}", labels_.name(result.spec),
                            format_duration(*plan_.method.stopping.deadline_s),
                            format_duration(*result.timings->time_s.p99)));
  }
  if (!error_.empty()) report_error(error_);
  if (runner::interrupted()) {
    report_note(
        fmt::format("interrupted after {} of {} cases", results.size(), plan_.cases.size()));
  }
  return exit_code();
}

int Session::list() {
  for (Result planned : plan_.cases) {
    if (planned.status == Status::ok) planned.withhold(Status::skipped, kDryRunReason);
    keep(std::move(planned), {}, false);
  }
  print_results(false, true);
  return kDone;
}

void Session::measure_cases() {
  const auto will_run = [](const Result& planned) { return planned.status == Status::ok; };
  ProgressDisplay progress(std::count_if(plan_.cases.begin(), plan_.cases.end(), will_run),
                           plan_.method.stopping.max_time_s);
  runner::Runner runner;
  for (const Result& planned : plan_.cases) {
    if (will_run(planned)) progress.begin_case(labels_.name(planned.spec));
    auto outcome = runner.run(planned, plan_.method, [&](auto* news) {
      progress.update(news);
      recorder_.save_if_cheap();  // A long case earns the time to save the short ones before it.
    });
    if (!outcome) return;
    const Result& result = outcome->result;
    if (outcome->fault == runner::Fault::bad_input) throw InputError(result.reason);
    if (result.status == Status::failed || format_ == io::Format::jsonl) progress.clear();
    if (result.status == Status::failed) {
      report_error(fmt::format("{}: {}", labels_.name(result.spec), result.reason));
      (outcome->fault == runner::Fault::unavailable ? unavailable_ : failed_) = true;
    }
    keep(std::move(outcome->result), outcome->libraries,
         will_run(planned) && outcome->fault != runner::Fault::unavailable);
  }
}

void Session::keep(Result result, const LibraryVersions& libraries, bool started) {
  recorder_.add(std::move(result), libraries, started);
  if (format_ == io::Format::jsonl) io::print(io::json_line(recorder_.results().back()));
  recorder_.save_if_cheap();
}

void Session::print_results(bool complete, bool dry_run) {
  const std::vector<Result>& results = recorder_.results();
  if (format_ == io::Format::json) io::print(recorder_.document(complete));
  if (format_ == io::Format::csv) io::print(io::result_csv(results));
  if (results.empty()) return;
  // Beside data, what is meant for people goes to standard error.
  if (format_ != io::Format::table && format_ != io::Format::markdown)
    return write_error_stream(summaries({}));

  const io::TableStyle style{format_ == io::Format::markdown, wants_colour(STDOUT_FILENO)};
  if (dry_run) return io::print(io::plan_table(results, labels_, style));
  if (plan_.method.survey)
    return io::print((summaries(style) + io::reasons(results, labels_, style)).erase(0, 1));
  const auto speedups = analysis::speedups(results, workload_.describe().parameters);
  io::print(io::result_table(results, speedups, labels_, style) + summaries(style));
}

std::string Session::summaries(io::TableStyle style) const {
  std::vector<Finding> findings;
  for (const Result& result : recorder_.results()) {
    if (!result.timings && result.reason != kSurveyReason) continue;
    findings.push_back(
        {result.spec.params, labels_.conditions(result.spec), result.metrics,
         result.timings ? std::optional(result.timings->time_s.median) : std::nullopt});
  }
  std::string text;
  for (const Summary& summary : workload_.summarise(findings))
    text += io::summary_table(summary, style);
  return text;
}

int Session::exit_code() const {
  if (runner::interrupted()) return kInterrupted;
  if (!error_.empty()) return kBadInput;
  if (unavailable_) return kUnavailable;
  if (failed_) return kCaseFailed;
  return late_ ? kAnswerIsNo : kDone;
}

}  // namespace bench::cli
