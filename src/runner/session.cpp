#include "runner/session.hpp"

#include "analysis/bound.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "process/interrupt.hpp"

namespace bench::cli {

Session::Session(runner::Recorder recorder) : recorder_(std::move(recorder)) {
  process::catch_interrupts();
}

void Session::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const InputError& error) {
    if (error_.empty()) error_ = error.what();
  } catch (const UnavailableError& error) {
    report_failure(error.what());
    unavailable_ = true;
  } catch (const std::exception& error) {
    report_failure(error.what());
  }
}

bool Session::measure(std::size_t place, const runner::Job& job, const std::string& name,
                      const Ceilings* ceilings) {
  if (job.is_possible()) progress_.begin_case(name, job.method.stopping.max_time_s);
  auto outcome = runner_.run(job, [&](const runner::Progress* news) {
    progress_.update(news);
    recorder_.save_if_cheap();  // A long case earns the time to save the short ones before it.
  });
  if (!outcome) return false;
  if (outcome->fault == runner::Fault::bad_input) throw InputError(outcome->result.reason);
  const bool lacking = outcome->fault == runner::Fault::unavailable;
  if (outcome->result.status == Status::failed)
    report_failure(name + ": " + outcome->result.reason);
  if (lacking) unavailable_ = true;
  if (job.is_possible() && !lacking) recorder_.note_start(outcome->libraries);
  if (ceilings != nullptr) outcome->result.bound = analysis::find_bound(outcome->result, *ceilings);
  recorder_.add(place, std::move(outcome->result), job.method);
  recorder_.save_if_cheap();
  return true;
}

void Session::report_failure(const std::string& message) {
  progress_.clear();
  report_error(message);
  failed_ = true;
}

bool Session::finish(bool complete) {
  progress_.clear();
  runner_.replace_worker();
  if (recorder_.empty() && !complete && !process::interrupted()) return false;
  attempt([&] { recorder_.finish(complete); });
  return true;
}

int Session::exit_code(bool answer_is_no) const {
  if (!error_.empty()) report_error(error_);
  if (process::interrupted()) return kInterrupted;
  if (!error_.empty()) return kBadInput;
  if (unavailable_) return kUnavailable;
  if (failed_) return kCaseFailed;
  return answer_is_no ? kAnswerIsNo : kDone;
}

}  // namespace bench::cli
