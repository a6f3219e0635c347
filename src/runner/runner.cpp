#include "runner/runner.hpp"

#include <utility>

#include "platform/device.hpp"
#include "process/interrupt.hpp"
#include "runner/time_limit.hpp"

namespace bench::runner {
namespace {

constexpr int kTickMs = 250;

}  // namespace

void Runner::replace_worker() {
  if (std::exchange(busy_, false)) worker().kill();
  workers_.end_all();
}

Outcome Runner::give_up(const Result& planned, Fault fault, const std::string& reason) {
  if (std::exchange(busy_, false)) workers_.end_current();
  Outcome outcome{planned, fault, {}};
  outcome.result.fail(reason);
  return outcome;
}

std::optional<Outcome> Runner::run(const Job& job, const Listener& listener) {
  const Result& planned = job.planned;
  if (process::interrupted()) return std::nullopt;
  if (planned.status == Status::skipped) return Outcome{planned, Fault::none, {}};
  if (const auto& source = planned.spec.impl.source; source && !source->fault.empty())
    return give_up(planned, Fault::bad_source, source->fault);
  workers_.choose_for(planned);

  worker().channel().send(encode(job));
  busy_ = true;
  TimeLimit limit(job);
  while (!process::interrupted()) {
    const double before_s = platform::now_s();
    const bool has_news = worker().channel().wait(kTickMs);
    limit.advance(platform::now_s() - before_s);
    if (limit.has_expired()) {
      planned.spec.interpreter().empty() ? worker().kill() : worker().kill_with_traceback();
      return give_up(planned, Fault::timed_out, limit.reason());
    }
    if (!has_news) {
      listener(nullptr);
      continue;
    }
    const std::optional<std::string> message = worker().channel().receive();
    if (!message) {
      worker().kill();
      return give_up(planned, Fault::poisoned, "the worker " + worker().how_it_ended());
    }
    Reply reply = decode_reply(*message);
    if (auto* outcome = std::get_if<Outcome>(&reply)) {
      busy_ = false;
      outcome->result.spec = planned.spec;
      // CUPTI stays attached to a process that it has traced, and could slow the later cases.
      if (outcome->fault == Fault::poisoned || outcome->result.was_traced()) workers_.end_current();
      return std::move(*outcome);
    }
    limit.note(std::get<Progress>(reply));
    listener(&std::get<Progress>(reply));
  }
  return std::nullopt;
}

}  // namespace bench::runner
