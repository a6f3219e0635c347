#include "harness/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string_view>

#include "harness/sampler.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::harness {
namespace {

constexpr double kWidestSpread = 0.1;
constexpr double kHighestWaitShare = 0.1;

// Ceilings are measured, and a kernel may save some of the work, so a case can be a little faster.
constexpr double kHighestCredibleShare = 2;

#ifdef __OPTIMIZE__
constexpr bool kOptimised = true;
#else
constexpr bool kOptimised = false;
#endif

const char* advice_for(WarningKind kind) {
  switch (kind) {
    case WarningKind::long_run: return "raise --max-time, or choose a smaller size";
    case WarningKind::energy_counter:
      return "that lags by a second, so keep --energy-window at 2s or more";
    case WarningKind::few_samples: return "raise --max-time or --reps";
    case WarningKind::noise:
      return "stop other programs, pin with --device cpu:N, or sample for longer";
    case WarningKind::drift: return "look for throttling or other load, or raise --warmup";
    case WarningKind::launch_gaps:
      return "keep waits, allocations and the default stream out of the kernel, or use --clock "
             "host";
    case WarningKind::launch_blocking: return "unset it";
    case WarningKind::oversubscribed: return "lower --threads";
    case WarningKind::profiled: return "leave out --profile for figures to keep";
    case WarningKind::profiled_choice: return "give --choices from a run without --profile";
    case WarningKind::no_profile:
      return "no kernels are listed, but the runs are marked for Nsight";
    case WarningKind::unverified: return "leave out --no-verify";
    case WarningKind::unoptimised: return "build with -DCMAKE_BUILD_TYPE=Release";
    case WarningKind::throttled:
      return "the times are real, but a cooler GPU or a shorter run may be faster";
    case WarningKind::no_energy: return "see bench devices";
    case WarningKind::widened:
      return "a fault smaller than that would pass, so check other inputs too";
    case WarningKind::too_fast:
      return "see that the kernel does all of its work, and that the declared work is right";
    case WarningKind::other_stream:
      return "queue it on the stream that bench gives, or fork from that stream and join it again "
             "with events";
    case WarningKind::fixed_answer:
      return "draw the inputs from a global random generator, which bench seeds, and not from one "
             "of your own";
    case WarningKind::host_timed: return "compare it only with the host times of other cases";
    case WarningKind::busy_cpu: return "stop other programs, or lower --threads";
    case WarningKind::busy_gpu: return "see nvidia-smi, and stop what else is running there";
  }
  return "";
}

}  // namespace

Warning warn(WarningKind kind, const std::string& seen) {
  return {name_of(kind), fmt::format("{}: {}; {}", name_of(kind), seen, advice_for(kind))};
}

std::vector<Warning> timing_warnings(const Statistics& time_s, const StoppingRule& rule) {
  if (time_s.count == 1 && 2 * time_s.median > rule.max_time_s) {
    return {warn(WarningKind::long_run, fmt::format("one run took {}, so it was timed only once",
                                                    format_duration(time_s.median)))};
  }
  if (time_s.count < kFewestSamples) {
    return {warn(WarningKind::few_samples,
                 fmt::format("only {} sample{}", time_s.count, time_s.count == 1 ? "" : "s"))};
  }
  std::vector<Warning> warnings;
  if (const double error = time_s.relative_error().value_or(0); error > rule.target_error) {
    const std::string reached = format_percent(error);
    const std::string wanted = format_percent(rule.target_error);
    warnings.push_back(warn(
        WarningKind::noise,
        reached == wanted ? "the median is not quite known to " + wanted
                          : fmt::format("the median is known to {}, not {}", reached, wanted)));
  } else if (const double spread = time_s.spread().value_or(0); spread > kWidestSpread) {
    warnings.push_back(
        warn(WarningKind::noise, "the samples scatter by ±" + format_percent(spread)));
  }
  if (const auto change = drift(time_s.samples)) {
    warnings.push_back(warn(WarningKind::drift, fmt::format("runs got {} {} during sampling",
                                                            format_percent(std::abs(*change)),
                                                            *change > 0 ? "slower" : "faster")));
  }
  return warnings;
}

void review_rounds(Result& whole, const StoppingRule& rule) {
  if (whole.rounds() < 2) return;
  const auto drop = [&](WarningKind kind) {
    std::erase_if(whole.warnings, [&](const Warning& warning) { return warning.is(kind); });
  };
  drop(WarningKind::few_samples);
  drop(WarningKind::noise);
  for (Warning& warning : timing_warnings(whole.timings->time_s, rule))
    whole.warnings.push_back(std::move(warning));
  drop(WarningKind::drift);  // How the rounds differ is already in the interval.
}

std::vector<Warning> sensor_warnings(const Result& result) {
  std::vector<Warning> warnings;
  if (const std::optional<GpuState>& gpu = result.gpu; gpu && gpu->is_throttled()) {
    const double share = static_cast<double>(gpu->throttled_samples.size()) /
                         static_cast<double>(result.timings->time_s.samples.size());
    warnings.push_back(warn(
        WarningKind::throttled,
        fmt::format("the GPU was held back by {} in {} of the samples",
                    join({gpu->throttle_reasons->begin(), gpu->throttle_reasons->end()}, " and "),
                    format_percent(share))));
  }
  if (result.energy && !result.energy->total) {
    const std::string own = result.energy->reasons(own_domain(result.spec.device.kind));
    warnings.push_back(warn(WarningKind::no_energy, own.empty() ? result.energy->reasons() : own));
  }
  if (result.energy && !result.energy->overruled_counters().empty())
    warnings.push_back(warn(WarningKind::energy_counter, result.energy->overruled_counters()));
  return warnings;
}

std::vector<Warning> load_warnings(const Result& result) {
  std::vector<Warning> warnings;
  // Too many threads are bound to wait, and have a warning of their own.
  if (result.cpu_wait_share > kHighestWaitShare &&
      result.spec.threads() <= result.spec.device.usable_threads) {
    warnings.push_back(
        warn(WarningKind::busy_cpu, fmt::format("a thread waited for a CPU for {} of the time",
                                                format_percent(*result.cpu_wait_share))));
  }
  if (const std::int64_t others = result.gpu ? result.gpu->other_processes.value_or(0) : 0;
      others > 0) {
    warnings.push_back(warn(WarningKind::busy_gpu,
                            others == 1
                                ? "another process is on the GPU"
                                : fmt::format("{} other processes are on the GPU", others)));
  }
  return warnings;
}

std::optional<Warning> tolerance_warning(const Result& result) {
  const auto check = std::ranges::find_if(result.checks, &Check::widened);
  if (check == result.checks.end()) return std::nullopt;
  return warn(
      WarningKind::widened,
      fmt::format(
          "rounding alone can exceed the usual tolerance, so the {} check allowed an error of {}",
          check->name, format_error(check->tolerance)));
}

std::optional<Warning> speed_warning(const Result& result) {
  if (!result.bound || result.bound->share <= kHighestCredibleShare) return std::nullopt;
  if (result.bound->by == Limit::memory && result.bound->fits_cache) return std::nullopt;
  return warn(WarningKind::too_fast,
              fmt::format("the run is {} times as fast as the device's ceilings allow for its work",
                          format_number(result.bound->share)));
}

std::vector<Warning> condition_warnings(const CaseSpec& spec, const Method& method) {
  std::vector<Warning> warnings;
  const char* blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
  if (spec.device.kind == DeviceKind::cuda && blocking != nullptr && blocking[0] == '1') {
    warnings.push_back(
        warn(WarningKind::launch_blocking, "CUDA_LAUNCH_BLOCKING slows every launch"));
  }
  if (spec.threads() > spec.device.usable_threads) {
    warnings.push_back(
        warn(WarningKind::oversubscribed, fmt::format("{} threads where only {} can run",
                                                      spec.threads(), spec.device.usable_threads)));
  }
  if (method.profile)
    warnings.push_back(
        warn(WarningKind::profiled, "runs are timed one by one, with any profiler's overhead"));
  if (!method.verify)
    warnings.push_back(warn(WarningKind::unverified, "the answer was not checked"));
  if (!kOptimised || method.debug_build)
    warnings.push_back(warn(WarningKind::unoptimised, "this is a debug build"));
  return warnings;
}

}  // namespace bench::harness
