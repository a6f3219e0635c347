#include "runner/runner.hpp"

#include "platform/device.hpp"
#include "process/interrupt.hpp"
#include "runner/time_limit.hpp"

namespace bench::runner {
namespace {

constexpr int kTickMs = 250;

}  // namespace

void Runner::replace_worker() {
  if (worker_ && busy_) worker_->kill();
  worker_.reset();
}

std::optional<Outcome> Runner::run(const Job& job, const Listener& listener) {
  const Result& planned = job.planned;
  if (process::interrupted()) return std::nullopt;
  if (planned.status == Status::skipped) return Outcome{planned, Fault::none, {}};
  if (worker_ && worker_->cpus() != planned.spec.device.cpus) worker_.reset();
  if (!worker_) worker_ = std::make_unique<WorkerProcess>(planned.spec.device.cpus);

  worker_->channel().send(encode(job));
  busy_ = true;
  TimeLimit limit(job);
  while (!process::interrupted()) {
    const double before_s = platform::now_s();
    const bool has_news = worker_->channel().wait(kTickMs);
    limit.advance(platform::now_s() - before_s);
    if (limit.has_expired()) {
      Outcome outcome{planned, Fault::timed_out, {}};
      outcome.result.fail(limit.reason());
      replace_worker();
      return outcome;
    }
    if (!has_news) {
      listener(nullptr);
      continue;
    }
    const std::optional<std::string> message = worker_->channel().receive();
    if (!message) {
      Outcome outcome{planned, Fault::poisoned, {}};
      worker_->kill();
      outcome.result.fail(worker_->how_it_ended());
      worker_.reset();
      return outcome;
    }
    Reply reply = decode_reply(*message);
    if (auto* outcome = std::get_if<Outcome>(&reply)) {
      busy_ = false;
      outcome->result.spec = planned.spec;
      if (outcome->fault == Fault::poisoned) worker_.reset();
      return std::move(*outcome);
    }
    limit.note(std::get<Progress>(reply));
    listener(&std::get<Progress>(reply));
  }
  return std::nullopt;
}

}  // namespace bench::runner
