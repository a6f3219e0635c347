// When to stop warming up, how many runs make a sample, and when to stop sampling.
#pragma once

#include <cstdint>
#include <vector>

#include "model/case_spec.hpp"

namespace bench::harness {

/// Fewer samples than this are not trusted, however well they agree.
inline constexpr std::int64_t kFewestSamples = 10;

/// The sampler's only view of the kernel and of time, so that tests can script both.
class Stopwatch {
 public:
  virtual ~Stopwatch() = default;

  /// Makes `runs` runs back to back, and returns the seconds that they took in all.
  virtual double time_runs(std::int64_t runs) = 0;

  /// The warm-up is over, and the runs from here on are samples.
  virtual void begin_samples() {}

  /// Elapsed time, which also passes between timed regions.
  virtual double now_s() = 0;

  /// The shortest region that this clock times well. 0 means never batch.
  [[nodiscard]] virtual double shortest_sample_s() const = 0;
};

struct Sampling {
  std::vector<double> samples_s;  ///< Seconds a run. Empty only if no samples were asked for.
  std::int64_t runs_per_sample = 1;
  std::int64_t warmup_runs = 0;
};

/// Whether a first run of this length leaves nothing more to do, and is itself the only sample.
bool first_run_suffices(const StoppingRule& rule, double first_run_s, double shortest_sample_s);

/// Warms up and samples after a first run of `first_run_s`, which counts towards the warm-up and
/// the time allowed.
Sampling sample(Stopwatch& watch, const StoppingRule& rule, double first_run_s);

}  // namespace bench::harness
