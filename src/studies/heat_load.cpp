#include "studies/heat_load.hpp"

#include <utility>

#include "platform/device.hpp"
#include "runner/protocol.hpp"

namespace bench::studies {

void CommandLoad::start() { child_.emplace(launch_); }

std::optional<LoadEnd> CommandLoad::poll() {
  return child_->wait(0) ? std::optional(LoadEnd::finished) : std::nullopt;
}

// This stops what the command left running in the background too, which would spoil the cooling.
void CommandLoad::stop() {
  if (child_) stopping_ = std::async(std::launch::async, [this] { child_->stop(); });
}

void CommandLoad::describe(HeatRun& run) const {
  if (run.ended_by == LoadEnd::finished) run.exit_code = child_->exit_code();
}

void WorkloadLoad::start() {
  limit_.note({"heating", std::nullopt});
  polled_s_ = platform::now_s();
  worker_.channel().send(runner::kStartLoad);
}

std::optional<LoadEnd> WorkloadLoad::poll() {
  const double now_s = platform::now_s();
  limit_.advance(now_s - std::exchange(polled_s_, now_s));
  while (worker_.channel().wait(0)) {
    const std::optional<std::string> message = worker_.channel().receive();
    const runner::Reply reply = message ? runner::decode_reply(*message) : runner::Reply();
    if (const auto* reading = std::get_if<CounterTrace::Reading>(&reply)) {
      runs_.readings.push_back(*reading);
      limit_.restart();
      continue;
    }
    worker_.kill();
    if (!message) return give_up("the worker " + worker_.how_it_ended());
    failure_ = std::get<runner::Outcome>(reply).result;
    return LoadEnd::failed;
  }
  return limit_.has_expired() ? std::optional(give_up(limit_.reason())) : std::nullopt;
}

LoadEnd WorkloadLoad::give_up(const std::string& reason) {
  worker_.kill();
  failure_.emplace(planned_).fail(reason);
  return LoadEnd::failed;
}

void WorkloadLoad::describe(HeatRun& run) const {
  if (failure_) return;
  if (runs_.readings.size() < 3) return;  // The start, and two bursts to compare.
  const double first_s = runs_.readings.front().time_s;
  const double last_s = runs_.readings.back().time_s;
  const double tenth_s = (last_s - first_s) / 10;
  run.throughput = {runs_.between(first_s, first_s + tenth_s) / tenth_s,
                    runs_.between(last_s - tenth_s, last_s) / tenth_s};
}

}  // namespace bench::studies
