#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cpu_log.hpp"
#include "harness/executor.hpp"
#include "harness/gpu_log.hpp"

namespace bench::harness {

/// The length of a burst. The wait at its end leaves a GPU idle for a thousandth of the time.
inline constexpr double kBurstS = 0.02;

/// Takes one timed sample, as `Executor::run` does.
using TakeSample = std::function<Lap(const Pass& pass, std::int64_t runs)>;

/// Why runs could not be timed within a CUDA graph.
enum class GraphObstacle {
  unrecordable,  ///< The kernel waits for the device, or does something no graph can hold.
  other_stream,  ///< Some of its work ran while it was being recorded, and so is not in the graph.
  own_stream,    ///< It is JAX, which takes no stream. The host's clock times it.
};

/// Takes all the timings of one prepared case.
class Timing {
 public:
  /// Makes the first run, from fresh arrays. It loads the code and shows how long a run is. If it
  /// is long, a second takes its place.
  Timing(PreparedCase& prepared, const CaseSpec& spec, const Method& method, CpuLog& cpu_log);

  /// About how much longer `measure` will take, and how long each `run_afresh` does.
  [[nodiscard]] double expected_s() const;
  [[nodiscard]] double cycle_s() const;

  Timings measure(const TakeSample& take, GpuLog& log);

  Executor& executor() { return executor_; }

  /// After `measure`: a `Burst` of runs, made as the timed ones were.
  std::int64_t burst();

  /// The share of the runs just measured that took longer than the deadline.
  [[nodiscard]] double missed_share() const { return missed_share_; }

  /// Whether the outputs are still those of one cycle from fresh arrays.
  [[nodiscard]] bool outputs_are_fresh() const;

  /// Makes one cycle from fresh arrays, in the same way as the timed runs.
  void run_afresh(OldOutputs old = OldOutputs::poisoned);

  // These two are settled once `measure` has begun to take samples.
  [[nodiscard]] Timer timer() const { return timer_; }
  [[nodiscard]] std::optional<GraphObstacle> graph_obstacle() const { return graph_obstacle_; }

 private:
  void run_first();
  void try_graph();
  [[nodiscard]] double shortest_sample_s(Timer timer) const;
  static Timings from_laps(const std::vector<Lap>& laps);
  Timings mark_for_profilers();
  Timings sample_all(const TakeSample& take, GpuLog& log);
  std::vector<Lap> repeat(const TakeSample& take, const Pass& pass, double budget_s);

  PreparedCase& prepared_;
  const CaseSpec& spec_;
  const Method& method_;
  CpuLog& cpu_log_;
  Executor executor_;
  Timer timer_;
  Lap first_;
  std::int64_t loading_runs_ = 0;  // Those before `first_`.
  double missed_share_ = 0;
  std::int64_t runs_per_stretch_ = 1;
  std::int64_t stretches_per_burst_ = 1;
  bool once_ = false;
  bool has_burst_ = false;
  std::optional<GraphObstacle> graph_obstacle_;
};

}  // namespace bench::harness
