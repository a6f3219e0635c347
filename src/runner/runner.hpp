#pragma once

#include <functional>
#include <optional>

#include "runner/protocol.hpp"
#include "runner/worker_pool.hpp"

namespace bench::runner {

/// Measures cases in worker processes, and replaces one after a crash, a CUDA error or a timeout.
/// So no case can take the results or the other cases down with it.
class Runner {
 public:
  Runner() = default;
  ~Runner() { replace_worker(); }
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  /// Called at each change of phase, and a few times a second with nothing in between.
  using Listener = std::function<void(const Progress* news)>;

  /// Empty if the user interrupts the case.
  std::optional<Outcome> run(const Job& job, const Listener& listener);

  /// The one that has just passed a case.
  [[nodiscard]] const process::HelperProcess& worker() const { return workers_.current(); }

  /// Has the next cases run in fresh processes.
  void replace_worker();

 private:
  Outcome give_up(const Result& planned, Fault fault, const std::string& reason);

  WorkerPool workers_;
  bool busy_ = false;  // The current worker is in the middle of a case.
};

}  // namespace bench::runner
