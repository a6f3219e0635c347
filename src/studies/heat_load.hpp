// What heats a device.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "model/counter_trace.hpp"
#include "model/heat.hpp"
#include "process/child_process.hpp"
#include "process/helper_process.hpp"
#include "runner/time_limit.hpp"

namespace bench::studies {

class Load {
 public:
  virtual ~Load() = default;

  virtual void start() = 0;

  /// How it ended, if it has ended by itself. This does not wait.
  virtual std::optional<LoadEnd> poll() = 0;

  /// Ends it in the middle of whatever it is doing. This does not wait either.
  virtual void stop() = 0;

  /// Adds what it knows of how it went.
  virtual void describe(HeatRun& run) const = 0;
};

class CommandLoad final : public Load {
 public:
  explicit CommandLoad(process::Launch launch) : launch_(std::move(launch)) {}

  /// Throws `StartError`.
  void start() override;
  std::optional<LoadEnd> poll() override;
  void stop() override;
  void describe(HeatRun& run) const override;

 private:
  process::Launch launch_;
  std::optional<process::ChildProcess> child_;
  std::future<void> stopping_;
};

/// A case that a worker has just measured with `Method::sustain`, and now holds ready. It fails if
/// no run ends for as long as the job's time limit.
class WorkloadLoad final : public Load {
 public:
  WorkloadLoad(const process::HelperProcess& worker, const runner::Job& job)
      : worker_(worker), planned_(job.planned), limit_(job) {}

  void start() override;
  std::optional<LoadEnd> poll() override;
  void stop() override { worker_.kill(); }
  void describe(HeatRun& run) const override;

  /// The failed result, if it has failed.
  [[nodiscard]] const std::optional<Result>& failure() const { return failure_; }

  /// Hands over the counts of runs that have come since the last call, and forgets them.
  CounterTrace take_runs() { return std::exchange(runs_, {}); }

  /// Ends it as failed.
  LoadEnd give_up(const std::string& reason);

 private:
  const process::HelperProcess& worker_;
  Result planned_;
  runner::TimeLimit limit_;
  double polled_s_ = 0;
  CounterTrace runs_;
  std::optional<Result> failure_;
};

}  // namespace bench::studies
