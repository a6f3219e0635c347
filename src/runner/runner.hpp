#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "runner/protocol.hpp"
#include "runner/worker_process.hpp"

namespace bench::runner {

/// Measures cases in a worker process, which it replaces after a crash, a CUDA error, a timeout or
/// a change of affinity. So no case can take the results or the other cases down with it.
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
  [[nodiscard]] const WorkerProcess& worker() const { return *worker_; }

  /// Has the next case run in a fresh process.
  void replace_worker();

 private:
  std::unique_ptr<WorkerProcess> worker_;
  bool busy_ = false;  // The worker is in the middle of a case.
};

}  // namespace bench::runner
