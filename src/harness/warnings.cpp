#include "harness/warnings.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <string_view>

#include "harness/sampler.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::harness {
namespace {

constexpr double kWidestSpread = 0.1;

#ifdef __OPTIMIZE__
constexpr bool kOptimised = true;
#else
constexpr bool kOptimised = false;
#endif

struct Wording {
  const char* code;
  const char* advice;
};

constexpr Wording wording(Warning warning) {
  switch (warning) {
    case Warning::long_run: return {"long-run", "raise --max-time, or choose a smaller size"};
    case Warning::few_samples: return {"few-samples", "raise --max-time or --reps"};
    case Warning::noise:
      return {"noise", "stop other programs, pin with --device cpu:N, or sample for longer"};
    case Warning::drift: return {"drift", "look for throttling or other load, or raise --warmup"};
    case Warning::launch_gaps:
      return {"launch-gaps", "keep waits and allocations out of the kernel, or use --clock host"};
    case Warning::launch_blocking: return {"launch-blocking", "unset it"};
    case Warning::oversubscribed: return {"oversubscribed", "lower --threads"};
    case Warning::profiled: return {"profiled", "leave out --profile for figures to keep"};
    case Warning::profiled_choice:
      return {"profiled-choice", "give --choices from a run without --profile"};
    case Warning::unverified: return {"unverified", "leave out --no-verify"};
    case Warning::unoptimised: return {"unoptimised", "build with -DCMAKE_BUILD_TYPE=Release"};
    case Warning::throttled:
      return {"throttled", "the times are real, but a cooler GPU or a shorter run may be faster"};
    case Warning::no_energy: return {"no-energy", "see bench devices"};
  }
  return {"", ""};
}

}  // namespace

std::string warn(Warning warning, const std::string& seen) {
  return fmt::format("{}: {}; {}", wording(warning).code, seen, wording(warning).advice);
}

std::vector<std::string> timing_warnings(const Statistics& time_s, const StoppingRule& rule) {
  if (time_s.count == 1 && 2 * time_s.median > rule.max_time_s) {
    return {warn(Warning::long_run, fmt::format("one run took {}, so it was timed only once",
                                                format_duration(time_s.median)))};
  }
  if (time_s.count < kFewestSamples) {
    return {warn(Warning::few_samples,
                 fmt::format("only {} sample{}", time_s.count, time_s.count == 1 ? "" : "s"))};
  }
  std::vector<std::string> warnings;
  if (const double error = time_s.relative_error().value_or(0); error > rule.target_error) {
    warnings.push_back(
        warn(Warning::noise, fmt::format("the median is known to {}, not {}", format_percent(error),
                                         format_percent(rule.target_error))));
  } else if (const double spread = time_s.spread().value_or(0); spread > kWidestSpread) {
    warnings.push_back(warn(Warning::noise, "the samples scatter by ±" + format_percent(spread)));
  }
  if (const auto change = drift(time_s.samples)) {
    warnings.push_back(warn(Warning::drift, fmt::format("runs got {} {} during sampling",
                                                        format_percent(std::abs(*change)),
                                                        *change > 0 ? "slower" : "faster")));
  }
  return warnings;
}

void review_rounds(Result& whole, const StoppingRule& rule) {
  if (whole.rounds() < 2) return;
  const auto drop = [&](Warning kind) {
    std::erase_if(whole.warnings, [&](const std::string& warning) {
      return warning_code(warning) == wording(kind).code;
    });
  };
  drop(Warning::few_samples);
  drop(Warning::noise);
  for (std::string& warning : timing_warnings(whole.timings->time_s, rule))
    whole.warnings.push_back(std::move(warning));
  drop(Warning::drift);  // How the rounds differ is already in the interval.
}

std::vector<std::string> sensor_warnings(const Result& result) {
  std::vector<std::string> warnings;
  if (const std::optional<GpuState>& gpu = result.gpu; gpu && gpu->is_throttled()) {
    const double share = static_cast<double>(gpu->throttled_samples.size()) /
                         static_cast<double>(result.timings->time_s.samples.size());
    warnings.push_back(warn(
        Warning::throttled,
        fmt::format("the GPU was held back by {} in {} of the samples",
                    join({gpu->throttle_reasons->begin(), gpu->throttle_reasons->end()}, " and "),
                    format_percent(share))));
  }
  if (result.energy && !result.energy->total) {
    const std::string own = result.energy->reasons(own_domain(result.spec.device.kind));
    warnings.push_back(warn(Warning::no_energy, own.empty() ? result.energy->reasons() : own));
  }
  return warnings;
}

std::vector<std::string> condition_warnings(const CaseSpec& spec, const Method& method) {
  std::vector<std::string> warnings;
  const char* blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
  if (spec.device.kind == DeviceKind::cuda && blocking != nullptr && blocking[0] == '1') {
    warnings.push_back(warn(Warning::launch_blocking, "CUDA_LAUNCH_BLOCKING slows every launch"));
  }
  if (spec.threads() > spec.device.usable_threads) {
    warnings.push_back(
        warn(Warning::oversubscribed, fmt::format("{} threads where only {} can run",
                                                  spec.threads(), spec.device.usable_threads)));
  }
  if (method.profile) warnings.push_back(warn(Warning::profiled, "times include the profiler"));
  if (!method.verify) warnings.push_back(warn(Warning::unverified, "the answer was not checked"));
  if (!kOptimised) warnings.push_back(warn(Warning::unoptimised, "this is a debug build"));
  return warnings;
}

}  // namespace bench::harness
