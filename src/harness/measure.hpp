#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bench/workload.hpp"
#include "harness/buffers.hpp"
#include "harness/energy_window.hpp"
#include "harness/loaded_code.hpp"
#include "model/result.hpp"
#include "platform/cpu/placed_threads.hpp"

namespace bench::harness {

/// Told what happens as a case is measured. Any function may be empty.
struct Observer {
  /// A phase begins, and the case should end in at most about `left_s`, if that is known.
  std::function<void(const std::string& phase, std::optional<double> left_s)> progress;

  /// The outputs of one run from the case's inputs, right or wrong.
  std::function<void(const Outputs& outputs)> outputs;

  /// Last of all, if the case has passed. It may keep the device busy for as long as it likes.
  std::function<void(const Burst& burst)> passed;
};

/// The sensors of a case's device, and the hold on its threads. Any of them may be empty.
struct Instruments {
  std::function<GpuState()> gpu_state;
  std::function<std::vector<sensors::EnergySensor>()> energy;
  std::function<std::optional<std::int64_t>()> other_gpu_processes{};
  std::function<platform::CpuTimes()> cpu_times{};
  platform::PlacedThreads* threads = nullptr;
};

/// Times the case in `result.spec`, checks its answer and fills in the rest of `result`. A wrong
/// answer gives a failed result with no times; any other fault is thrown. `inputs` must be
/// complete. `outside` is the implementation, if that is not the workload's own.
void measure(const Workload& workload, const Method& method, Arrays& inputs,
             platform::Device& device, const Observer& observer, Result& result,
             const Instruments& instruments = {}, LoadedCode* outside = nullptr);

}  // namespace bench::harness
