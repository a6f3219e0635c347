#include "runner/runner.hpp"

#include "process/interrupt.hpp"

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
  while (!process::interrupted()) {
    if (!worker_->channel().wait(kTickMs)) {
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
    listener(&std::get<Progress>(reply));
  }
  return std::nullopt;
}

}  // namespace bench::runner
