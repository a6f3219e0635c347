#include "harness/timing.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "harness/sampler.hpp"

namespace bench::harness {
namespace {

// A pair of device events costs about 5 µs, and a pair of host readings about 50 ns.
constexpr double kShortestDeviceSampleS = 1e-3;
constexpr double kShortestHostSampleS = 1e-5;

// A longer run may be hundreds of thousands of launches, which take seconds to record.
constexpr double kLongestRecordedS = 0.25;
constexpr std::int64_t kLongestRecordedCycle = 1024;

// The share of the time allowed that goes to each of the host's time and the stages.
constexpr double kSideShare = 0.1;
constexpr double kLongestSideS = 0.2;

class PassWatch final : public Stopwatch {
 public:
  PassWatch(TakeSample take, Timer timer, double shortest_s, CpuLog& cpu_log, GpuLog* log)
      : take_(std::move(take)),
        timer_(timer),
        shortest_s_(shortest_s),
        cpu_log_(cpu_log),
        log_(log) {}

  double time_runs(std::int64_t runs) override {
    cpu_log_.before_stretch(now_s());
    const Lap lap = take_({timer_}, runs);
    if (timer_ == Timer::stream && runs == 1) host_samples_s.push_back(lap.host_seconds);
    if (log_ != nullptr) log_->note_stretch(now_s());
    return lap.seconds;
  }
  void begin_samples() override { cpu_log_.begin_samples(); }
  double now_s() override { return platform::now_s(); }
  [[nodiscard]] double shortest_sample_s() const override { return shortest_s_; }

  // A single run that is launched directly also shows what its caller waits.
  std::vector<double> host_samples_s;

 private:
  TakeSample take_;
  Timer timer_;
  double shortest_s_;
  CpuLog& cpu_log_;
  GpuLog* log_;
};

Statistics summarise_laps(const std::vector<Lap>& laps, double Lap::*time) {
  std::vector<double> samples;
  samples.reserve(laps.size());
  for (const Lap& lap : laps) samples.push_back(lap.*time);
  return summarise(samples);
}

Stages summarise_stages(const std::vector<Lap>& laps) {
  Stages stages;
  for (const auto& named : laps.front().stages) {
    std::vector<double> samples;
    for (const Lap& lap : laps) {
      for (const auto& [name, seconds] : lap.stages) {
        if (name == named.first) samples.push_back(seconds);
      }
    }
    stages.emplace_back(named.first, summarise(samples));
  }
  return stages;
}

}  // namespace

Timing::Timing(PreparedCase& prepared, const CaseSpec& spec, const Method& method, CpuLog& cpu_log)
    : prepared_(prepared),
      spec_(spec),
      method_(method),
      cpu_log_(cpu_log),
      executor_(prepared, spec.settings.cache),
      timer_(spec.settings.clock == Clock::host ? Timer::host : Timer::stream) {
  if (timer_ == Timer::stream && !prepared.can_use_stream()) {
    timer_ = Timer::host;
    graph_obstacle_ = GraphObstacle::own_stream;
  }
  run_first();
  // Loading or compiling code can make a first run thousands of times slower than the rest. So
  // nothing is decided by a long one until a second has shown the same.
  const bool wants_only_that = method.stopping.warmup_runs == 0 && method.stopping.reps == 1;
  if (!method.profile && !wants_only_that &&
      (once_ || (timer_ == Timer::stream && first_.host_seconds > kLongestRecordedS))) {
    run_first();
    loading_runs_ = 1;
  }
}

void Timing::run_first() {
  executor_.rewind();
  cpu_log_.begin_first_run();
  first_ = executor_.run({.timer = timer_, .stages = true}, 1);
  cpu_log_.end_samples();
  once_ = !method_.profile &&
          first_run_suffices(method_.stopping, first_.host_seconds, shortest_sample_s(timer_));
}

// Nothing should run during a recording, so if the poisoned outputs change, work has gone
// elsewhere. Outputs that the code makes itself cannot show that, but an empty recording does.
void Timing::try_graph() {
  // A pageable copy is partly the host's work, which a graph would leave out.
  if (timer_ != Timer::stream || spec_.settings.transfer == Transfer::pageable ||
      first_.host_seconds > kLongestRecordedS)
    return;
  executor_.rewind();
  const platform::Fingerprint untouched = prepared_.buffers().output_fingerprint();
  const bool is_recorded = executor_.can_record();
  prepared_.device().synchronize();
  const bool returns_outputs =
      prepared_.outside() != nullptr && prepared_.outside()->returns_outputs();
  if (prepared_.buffers().output_fingerprint() != untouched ||
      (is_recorded && returns_outputs && prepared_.count_launches() == 0)) {
    graph_obstacle_ = GraphObstacle::other_stream;
  } else if (!is_recorded) {
    graph_obstacle_ = GraphObstacle::unrecordable;
  } else {
    timer_ = Timer::graph;
  }
  if (method_.verify) run_afresh();  // The checks between samples need complete outputs.
}

double Timing::expected_s() const {
  const StoppingRule& rule = method_.stopping;
  if (once_) return 0;
  const std::int64_t reps =
      std::max(rule.reps.value_or(0), rule.deadline_s ? kFewestDeadlineRuns : 0);
  const auto runs = static_cast<double>(rule.warmup_runs.value_or(0) + reps);
  return runs * first_.host_seconds +
         (rule.reps ? 0 : std::max(0.0, rule.max_time_s - first_.host_seconds));
}

double Timing::cycle_s() const {
  return first_.host_seconds * static_cast<double>(prepared_.problem().cycle);
}

Timings Timing::measure(const TakeSample& take, GpuLog& log) {
  Timings timings = once_             ? from_laps({first_})
                    : method_.profile ? mark_for_profilers()
                                      : sample_all(take, log);
  timings.timer = timer_;
  timings.warmup_runs += loading_runs_;
  timings.setup_s = prepared_.buffers().setup_s();
  runs_per_stretch_ = timings.time_s.runs_per_sample;
  const double stretch_s = timings.time_s.median * static_cast<double>(runs_per_stretch_);
  stretches_per_burst_ = std::llround(std::clamp(kBurstS / std::max(stretch_s, 1e-9), 1.0, 1e4));
  return timings;
}

std::int64_t Timing::burst() {
  has_burst_ = true;
  executor_.run_on(timer_, runs_per_stretch_, stretches_per_burst_);
  return runs_per_stretch_ * stretches_per_burst_;
}

bool Timing::outputs_are_fresh() const {
  return once_ && !has_burst_ && prepared_.problem().cycle == 1;
}

void Timing::run_afresh(OldOutputs old) {
  executor_.rewind(old);
  const std::int64_t cycle = prepared_.problem().cycle;
  executor_.run({timer_ == Timer::graph && cycle > kLongestRecordedCycle ? Timer::stream : timer_},
                cycle);
  prepared_.buffers().complete_outputs();  // At once, before work that was left running can end.
}

double Timing::shortest_sample_s(Timer timer) const {
  if (spec_.settings.cache == Cache::cold || method_.stopping.deadline_s) return 0;
  if (timer != Timer::host) return kShortestDeviceSampleS;
  return spec_.device.kind == DeviceKind::cpu ? kShortestHostSampleS : 0;
}

Timings Timing::from_laps(const std::vector<Lap>& laps) {
  return {summarise_laps(laps, &Lap::seconds), summarise_laps(laps, &Lap::host_seconds),
          summarise_stages(laps)};
}

Timings Timing::mark_for_profilers() {
  StoppingRule warm_up = method_.stopping;
  warm_up.reps = 0;
  PassWatch watch(std::bind_front(&Executor::run, &executor_), timer_, 0, cpu_log_, nullptr);
  cpu_log_.begin_warm_up();
  const std::int64_t warmup_runs = sample(watch, warm_up, first_.host_seconds).warmup_runs;

  std::vector<Lap> laps;
  prepared_.device().set_profiling(true);
  for (std::int64_t i = 0; i < method_.stopping.reps.value_or(1); ++i) {
    laps.push_back(executor_.run({.timer = timer_, .ranges = true}, 1));
  }
  prepared_.device().set_profiling(false);
  cpu_log_.end_samples();
  Timings timings = from_laps(laps);
  timings.warmup_runs = warmup_runs;
  return timings;
}

Timings Timing::sample_all(const TakeSample& take, GpuLog& log) {
  try_graph();
  const bool has_stages = !first_.stages.empty();
  const double side_s = std::min(kSideShare * method_.stopping.max_time_s, kLongestSideS);
  StoppingRule rule = method_.stopping;
  rule.max_time_s -= (timer_ != Timer::host ? side_s : 0) + (has_stages ? side_s : 0);

  PassWatch watch(take, timer_, shortest_sample_s(timer_), cpu_log_, &log);
  cpu_log_.begin_warm_up();
  const Sampling sampling = sample(watch, rule, first_.host_seconds);
  cpu_log_.end_samples();
  Timings timings;
  timings.warmup_runs = sampling.warmup_runs;
  timings.time_s = summarise(sampling.samples_s, sampling.runs_per_sample);
  if (rule.deadline_s) {
    const auto missed = std::count_if(sampling.samples_s.begin(), sampling.samples_s.end(),
                                      [&](double run_s) { return run_s > *rule.deadline_s; });
    missed_share_ = static_cast<double>(missed) / static_cast<double>(sampling.samples_s.size());
  }
  if (timer_ == Timer::host) {
    timings.host_time_s = timings.time_s;
  } else if (timer_ == Timer::stream && sampling.runs_per_sample == 1) {
    timings.host_time_s =
        summarise(std::span(watch.host_samples_s).last(sampling.samples_s.size()));
  } else {
    timings.host_time_s = summarise_laps(repeat(take, {Timer::host}, side_s), &Lap::seconds);
  }
  if (has_stages)
    timings.stages = summarise_stages(repeat(take, {.timer = timer_, .stages = true}, side_s));
  return timings;
}

// Single runs of a kernel that is already warm: `--reps` of them, or as many as fit the budget.
std::vector<Lap> Timing::repeat(const TakeSample& take, const Pass& pass, double budget_s) {
  const std::optional<std::int64_t>& reps = method_.stopping.reps;
  const double deadline_s = platform::now_s() + budget_s;
  std::vector<Lap> laps;
  do {
    laps.push_back(take(pass, 1));
  } while (reps ? std::ssize(laps) < *reps
                : laps.size() < kMaxStoredSamples &&
                      platform::now_s() + laps.back().host_seconds < deadline_s);
  return laps;
}

}  // namespace bench::harness
