#pragma once

#include <optional>
#include <string>
#include <vector>

#include "process/channel.hpp"
#include "process/child_process.hpp"

namespace bench::runner {

/// A worker, as the runner sees it: a new copy of this program, confined to `cpus`. It cannot write
/// to standard output, does not see Ctrl-C, and dies with the runner.
class WorkerProcess {
 public:
  explicit WorkerProcess(std::vector<int> cpus);

  /// Lets an idle worker end by itself, so that profilers and sanitizers can report.
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  [[nodiscard]] const process::Channel& channel() const { return *channel_; }
  [[nodiscard]] const std::vector<int>& cpus() const { return cpus_; }

  void kill() const;

  /// Waits for its end.
  [[nodiscard]] std::string how_it_ended() const;

 private:
  std::vector<int> cpus_;
  std::optional<process::Channel> channel_;
  std::optional<process::ChildProcess> process_;
};

}  // namespace bench::runner
