#include "runner/session.hpp"

#include "analysis/bound.hpp"
#include "harness/warnings.hpp"
#include "model/exit_code.hpp"
#include "process/interrupt.hpp"

namespace bench::runner {

Session::Session(Recorder recorder, Monitor& monitor)
    : recorder_(std::move(recorder)), monitor_(monitor) {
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
  } catch (const std::bad_alloc&) {
    report_failure("out of memory");
  } catch (const std::exception& error) {
    report_failure(error.what());
  }
}

bool Session::measure(std::size_t index, const Job& job, const std::string& name,
                      const Ceilings* ceilings) {
  if (job.is_possible()) monitor_.begin_case(name, job.method.stopping.max_time_s);
  auto outcome = runner_.run(job, [&](const Progress* news) {
    monitor_.update(news);
    recorder_.save_if_cheap();  // The results before a long case are saved while it runs.
  });
  if (!outcome) return false;
  if (outcome->fault == Fault::bad_input) throw InputError(outcome->result.reason);
  const bool lacking = outcome->fault == Fault::unavailable;
  if (outcome->result.status == Status::failed)
    report_failure(name + ": " + outcome->result.reason);
  if (lacking) unavailable_ = true;
  if (outcome->fault == Fault::bad_source) has_bad_source_ = true;
  if (job.is_possible() && !lacking) recorder_.note_start(outcome->libraries);
  if (ceilings != nullptr) outcome->result.bound = analysis::find_bound(outcome->result, *ceilings);
  if (const std::optional<Warning> warning = harness::speed_warning(outcome->result))
    outcome->result.warnings.push_back(*warning);
  recorder_.add(index, std::move(outcome->result), job.method);
  recorder_.save_if_cheap();
  return true;
}

void Session::report_failure(const std::string& message) {
  monitor_.report_error(message);
  failed_ = true;
}

bool Session::finish(bool complete) {
  monitor_.clear();
  runner_.replace_worker();
  if (recorder_.empty() && !complete && !process::interrupted()) return false;
  attempt([&] { recorder_.finish(complete); });
  return true;
}

int Session::exit_code(bool answer_is_no) const {
  if (!error_.empty()) monitor_.report_error(error_);
  if (process::interrupted()) return kInterrupted;
  if (!error_.empty() || has_bad_source_) return kBadInput;
  if (unavailable_) return kUnavailable;
  if (failed_) return kCaseFailed;
  return answer_is_no ? kAnswerIsNo : kDone;
}

}  // namespace bench::runner
