#include "studies/heat_load.hpp"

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

void WorkloadLoad::start() { worker_.channel().send(runner::kStartLoad); }

std::optional<LoadEnd> WorkloadLoad::poll() {
  while (worker_.channel().wait(0)) {
    const std::optional<std::string> message = worker_.channel().receive();
    const runner::Reply reply = message ? runner::decode_reply(*message) : runner::Reply();
    if (const auto* reading = std::get_if<CounterTrace::Reading>(&reply)) {
      runs_.readings.push_back(*reading);
      continue;
    }
    worker_.kill();
    fault_ = message ? std::get<runner::Outcome>(reply).result.reason : worker_.how_it_ended();
    return LoadEnd::failed;
  }
  return std::nullopt;
}

void WorkloadLoad::describe(HeatRun& run) const {
  if (!fault_.empty()) return;
  if (runs_.readings.size() < 3) return;  // The start, and two bursts to compare.
  const double first_s = runs_.readings.front().time_s;
  const double last_s = runs_.readings.back().time_s;
  const double tenth_s = (last_s - first_s) / 10;
  run.throughput = {runs_.between(first_s, first_s + tenth_s) / tenth_s,
                    runs_.between(last_s - tenth_s, last_s) / tenth_s};
}

}  // namespace bench::studies
