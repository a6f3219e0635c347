// What heats a device.
#pragma once

#include <optional>
#include <string>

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
      : worker_(worker), limit_(job) {}

  void start() override;
  std::optional<LoadEnd> poll() override;
  void stop() override { worker_.kill(); }
  void describe(HeatRun& run) const override;

  /// Why it failed, if it did.
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  const process::HelperProcess& worker_;
  runner::TimeLimit limit_;
  double polled_s_ = 0;
  CounterTrace runs_;
  std::string fault_;
};

}  // namespace bench::studies
