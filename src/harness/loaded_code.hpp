#pragma once

#include <functional>

#include "bench/outside_code.hpp"

namespace bench::harness {

/// An implementation from a user's file, for the length of one case.
class LoadedCode : public OutsideCode {
 public:
  /// Does the set-up of every `bind` again, since it may have worked something out from constants
  /// that have now changed. Recordings made before this are no longer valid.
  virtual void redo_set_up() = 0;

  // These two are known once the code is bound.

  /// False if the code has a stream of its own, so that only the host's clock can time it.
  [[nodiscard]] virtual bool can_use_stream() const { return true; }

  /// Whether it makes new arrays for its outputs, which `collect` must copy.
  [[nodiscard]] virtual bool returns_outputs() const { return false; }

  /// Queues copies of the outputs, which have just been poisoned, to the arrays that were last
  /// collected. The code may return those again, and must not find its old answer there.
  virtual void poison_returned() {}

  /// Calls `record`, which records runs as a CUDA graph, unless the code cannot be recorded.
  /// Returns what must be called after each replay of that graph.
  virtual std::function<void()> while_recording(const std::function<void()>& record) {
    record();
    return [] {};
  }
};

}  // namespace bench::harness
