#include "harness/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "stats/statistics.hpp"

namespace bench::harness {
namespace {

// Frequency governors and GPU clocks can hold a steady, slow pace for over 100 ms, which no
// comparison of windows tells from having settled.
constexpr double kShortestWarmupS = 0.2;
constexpr double kWindowS = 0.05;
constexpr double kSettledWithin = 0.02;

// Samples close together share their disturbances, so agreement within an instant proves little.
constexpr double kShortestSamplingS = 0.1;

constexpr std::int64_t kLargestBatch = 100'000;
constexpr std::size_t kMostSamples = 10'000'000;

bool agree(const Statistics& before, const Statistics& after) {
  if (std::abs(after.median - before.median) <= kSettledWithin * before.median) return true;
  const bool enough = std::min(before.count, after.count) >= kFewestSamples;
  return enough && before.ci95->overlaps(*after.ci95);
}

class Sampler {
 public:
  Sampler(Stopwatch& watch, const StoppingRule& rule, double first_run_s)
      : watch_(watch),
        rule_(rule),
        start_s_(watch.now_s() - first_run_s),
        last_run_s_(first_run_s),
        last_cost_s_(first_run_s) {}

  Sampling run() {
    if (rule_.warmup_runs) {
      warm_up_for(*rule_.warmup_runs);
    } else {
      warm_up_until_settled();
    }
    fit_batch();
    watch_.begin_samples();
    Sampling sampling{{}, batch_, runs_};
    if (rule_.reps) {
      for (std::int64_t i = 0; i < *rule_.reps; ++i) sampling.samples_s.push_back(take(batch_));
    } else {
      sampling.samples_s = sample_until_precise();
    }
    while (rule_.deadline_s && std::ssize(sampling.samples_s) < kFewestDeadlineRuns) {
      sampling.samples_s.push_back(take(batch_));
    }
    return sampling;
  }

 private:
  double take(std::int64_t runs) {
    const double before_s = watch_.now_s();
    last_run_s_ = watch_.time_runs(runs) / static_cast<double>(runs);
    last_cost_s_ = watch_.now_s() - before_s;
    runs_ += runs;
    return last_run_s_;
  }

  // Whether another sample would end within this share of the time allowed.
  bool has_time(double share) {
    return watch_.now_s() + last_cost_s_ - start_s_ <= share * rule_.max_time_s;
  }

  // Changes the batch if the last sample was too short, or far longer than it need be. Batches are
  // powers of two, so that a device has few different ones to record.
  bool resize_batch() {
    const double needed = watch_.shortest_sample_s() / std::max(last_run_s_, 1e-12);
    const std::int64_t old = batch_;
    while (static_cast<double>(batch_) < needed && 2 * batch_ <= kLargestBatch) batch_ *= 2;
    if (static_cast<double>(batch_) > 4 * needed && batch_ > 1) batch_ /= 2;
    return batch_ != old;
  }

  // The first run includes the loading of code, and a small batch the clock's overhead, so either
  // may make a run seem longer than it is.
  void fit_batch() {
    if (runs_ == 1 && last_run_s_ < 100 * watch_.shortest_sample_s()) take(1);
    for (int round = 0; round < 8 && resize_batch(); ++round) take(batch_);
  }

  void warm_up_for(std::int64_t runs) {
    while (runs_ < runs) take(1);
  }

  void warm_up_until_settled() {
    const double begin_s = watch_.now_s();
    std::optional<Statistics> previous;
    while (has_time(0.5)) {
      std::vector<double> window;
      const double window_end_s = watch_.now_s() + kWindowS;
      do {
        resize_batch();
        window.push_back(take(batch_));
      } while (watch_.now_s() < window_end_s && has_time(0.5));
      const Statistics current = summarise(window);
      if (previous && agree(*previous, current) && watch_.now_s() - begin_s >= kShortestWarmupS) {
        return;
      }
      previous = current;
    }
  }

  std::vector<double> sample_until_precise() {
    const double earliest_end_s = watch_.now_s() + kShortestSamplingS;
    std::vector<double> samples;
    // Looking only as the count grows by a share keeps the cost, and the chances of stopping on a
    // lucky streak, small.
    std::size_t next_look = kFewestSamples;
    do {
      samples.push_back(take(batch_));
      if (samples.size() < next_look || watch_.now_s() < earliest_end_s) continue;
      if (summarise(samples).relative_error().value_or(0) <= rule_.target_error &&
          !drift(samples)) {
        break;
      }
      next_look = samples.size() + samples.size() / 4;
    } while (has_time(1) && samples.size() < kMostSamples);
    return samples;
  }

  Stopwatch& watch_;
  const StoppingRule& rule_;
  double start_s_;
  double last_run_s_;
  double last_cost_s_;
  std::int64_t batch_ = 1;
  std::int64_t runs_ = 1;
};

}  // namespace

bool first_run_suffices(const StoppingRule& rule, double first_run_s, double shortest_sample_s) {
  if (rule.deadline_s || first_run_s < shortest_sample_s || rule.warmup_runs.value_or(0) > 0)
    return false;
  const bool no_room_for_another = 2 * first_run_s > rule.max_time_s;
  if (!rule.reps) return no_room_for_another;
  return *rule.reps == 1 && (no_room_for_another || rule.warmup_runs == 0);
}

Sampling sample(Stopwatch& watch, const StoppingRule& rule, double first_run_s) {
  return Sampler(watch, rule, first_run_s).run();
}

}  // namespace bench::harness
