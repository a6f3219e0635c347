#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "harness/prepared_case.hpp"

namespace bench::harness {

/// How a stretch of runs is made and timed.
struct Pass {
  Timer timer = Timer::host;
  bool stages = false;  ///< Also read the clock at each stage. For single runs.
  bool ranges = false;  ///< Name each run and stage for a profiler. Not for `Timer::graph`.
};

struct Lap {
  double seconds = 0;       ///< By the pass's timer.
  double host_seconds = 0;  ///< What the caller waited.
  std::vector<std::pair<std::string, double>> stages;
};

/// Makes timed runs of a prepared case, taking the runs of its cycle in turn.
class Executor final : private Call {
 public:
  Executor(PreparedCase& prepared, Cache cache) : prepared_(prepared), cache_(cache) {}

  Lap run(const Pass& pass, std::int64_t runs);

  /// For a case with a cold cache, evicts its arrays and waits for that, as `run` does itself.
  void cool_cache();

  /// Makes `stretches` stretches of `runs` runs, untimed and with no wait between them.
  void run_on(Timer timer, std::int64_t runs, std::int64_t stretches);

  /// Makes the last `runs` runs again, which keeps the place in the cycle.
  void repeat(const Pass& pass, std::int64_t runs);

  /// Whether `Timer::graph` works for this case.
  bool can_record();

  /// Resets the arrays and goes back to the start of the cycle.
  void rewind(OldOutputs old = OldOutputs::poisoned);

  /// Which run of the cycle is next or, during a run, is being made.
  [[nodiscard]] std::int64_t index() const override { return index_; }
  [[nodiscard]] std::int64_t last_index() const;

 private:
  // A clock reading that starts a stage, or that ends the last one if it has no name.
  struct Boundary {
    std::string name;
    double host_s = 0;
  };

  struct Recording {
    std::function<void()> replay;
    std::vector<Boundary> boundaries;
  };

  void stage(std::string_view name) override;
  [[nodiscard]] bool wants_stages() const override { return pass_.stages || pass_.ranges; }
  [[nodiscard]] bool is_profiled() const override { return pass_.ranges; }

  void queue(std::int64_t runs);
  void queue_one();
  void replay(const Recording& recorded, std::int64_t runs);
  void read_clock(std::string_view name);
  const Recording& recording(std::int64_t runs);
  [[nodiscard]] Lap lap() const;

  PreparedCase& prepared_;
  Cache cache_;
  Pass pass_;
  std::int64_t index_ = 0;
  bool in_range_ = false;
  bool provisional_ = false;  // The next stage takes over the last boundary instead of adding one.
  std::vector<Boundary> boundaries_;
  std::map<std::tuple<std::int64_t, std::int64_t, bool>, Recording> recordings_;
};

}  // namespace bench::harness
