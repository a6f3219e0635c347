#include "studies/heat_load.hpp"

#include "runner/protocol.hpp"

namespace bench::runner {

void CommandLoad::start() { child_.emplace(launch_); }

std::optional<LoadEnd> CommandLoad::poll() {
  return child_->wait(0) ? std::optional(LoadEnd::finished) : std::nullopt;
}

// What it left running in the background would spoil the cooling too.
void CommandLoad::stop() {
  if (child_) stopping_ = std::async(std::launch::async, [this] { child_->stop(); });
}

void CommandLoad::describe(HeatRun& run) const {
  if (run.ended_by == LoadEnd::finished) run.exit_code = child_->exit_code();
}

void WorkloadLoad::start() { worker_.channel().send(kStartLoad); }

std::optional<LoadEnd> WorkloadLoad::poll() {
  while (worker_.channel().wait(0)) {
    const std::optional<std::string> message = worker_.channel().receive();
    const Reply reply = message ? decode_reply(*message) : Reply();
    if (const auto* mark = std::get_if<Tally::Mark>(&reply)) {
      runs_.marks.push_back(*mark);
      continue;
    }
    worker_.kill();
    fault_ = message ? std::get<Outcome>(reply).result.reason : worker_.how_it_ended();
    return LoadEnd::failed;
  }
  return std::nullopt;
}

void WorkloadLoad::describe(HeatRun& run) const {
  if (runs_.marks.size() < 3) return;  // The start, and two bursts to compare.
  const double first_s = runs_.marks.front().time_s;
  const double last_s = runs_.marks.back().time_s;
  const double tenth_s = (last_s - first_s) / 10;
  run.runs_per_s = {runs_.between(first_s, first_s + tenth_s) / tenth_s,
                    runs_.between(last_s - tenth_s, last_s) / tenth_s};
}

}  // namespace bench::runner
