#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/gpu_state.hpp"

namespace bench::harness {

/// Reads a GPU's state now and then, between samples and never within one.
class GpuLog {
 public:
  /// `read` is empty for a CPU.
  explicit GpuLog(std::function<GpuState()> read) : read_(std::move(read)) {}

  /// To be called as each stretch of runs ends, in the warm-up too.
  void note_stretch(double now_s);

  /// The state over the last `samples` stretches, of which each takes after the next reading.
  std::optional<GpuState> finish(std::size_t samples);

 private:
  std::function<GpuState()> read_;
  std::size_t stretches_ = 0;
  double next_s_ = 0;
  std::vector<std::pair<std::size_t, GpuState>> readings_;  // After so many stretches.
};

}  // namespace bench::harness
